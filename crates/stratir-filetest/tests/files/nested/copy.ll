; RUN: sed '' %s | diff - %S/copy.ll
; RUN: sed /^declare/d %s | not diff - %s

declare void @f()
