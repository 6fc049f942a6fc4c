This is no test, and so needs no RUN line.
