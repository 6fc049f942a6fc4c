-- Uses each feature through Neovim's own client, with the set-up that docs/editors.md shows:
--
--   nvim --clean --headless -l crates/stratir-lsp/tests/neovim.lua target/release/stratir

local PATIENCE_MS = 20000

vim.env.PATH = vim.fs.dirname(vim.fs.abspath(assert(arg[1], "name the stratir binary"))) .. ":" .. vim.env.PATH
local guide = vim.fs.joinpath(vim.fs.dirname(arg[0]), "../../../docs/editors.md")
assert(loadstring(table.concat(vim.fn.readfile(guide), "\n"):match("```lua\n(.-)```")))()
vim.cmd("filetype on")

local TEXT = {
  "!word = i32",
  "func.func @twice(%x: !word) -> !word {",
  '  %sum = arith.addi %x, %x {note = "😀é"} : !word',
  "  cf.br ^end",
  "^end:",
  "  return %sum : i32",
  "}",
  'func.func @main(%y: i32 {a.note = "函😀"}, %z: i32) {',
  "  %r = call @twice(%z) : (i32) -> i32",
  "  return",
  "}",
}

--- Waits until `observe` gives `expected`.
local function expect(what, expected, observe)
  local function holds()
    return vim.deep_equal(observe(), expected)
  end
  if not vim.wait(PATIENCE_MS, holds) then
    error(("%s: expected %s, found %s"):format(what, vim.inspect(expected), vim.inspect(observe())), 2)
  end
  io.stdout:write("ok: ", what, "\n")
end

--- The line from 1 and the byte from 0 at which `text` is on `line`.
local function place(line, text)
  return { line, assert(vim.fn.getline(line):find(text, 1, true), text) - 1 }
end

local function go(line, text)
  vim.api.nvim_win_set_cursor(0, place(line, text))
end

local function replace(line, old, new)
  local column = place(line, old)[2]
  vim.api.nvim_buf_set_text(0, line - 1, column, line - 1, column + #old, { new })
end

local function underlined()
  return vim.tbl_map(function(found)
    return vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col)
  end, vim.diagnostic.get(0))
end

--- Runs a command that fills a list, and expects its places.
local function expect_places(what, expected, command)
  local places
  command({
    on_list = function(list)
      places = vim.tbl_map(function(item)
        return { item.lnum, item.col - 1 }
      end, list.items)
    end,
  })
  expect(what, expected, function()
    return places
  end)
end

local function references(options)
  vim.lsp.buf.references(nil, options)
end

local function hover()
  local window = vim.b.lsp_floating_preview
  local lines = window and vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true) or {}
  local text = table.concat(lines, "\n")
  return { text:match("%%sum: i32"), text:match("`arith.addi`") }
end

--- The labels that are offered at the end of `line`.
local function completions(client, line)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.position = { line = line - 1, character = #vim.fn.getline(line) }
  return vim.tbl_map(function(item)
    return item.label
  end, client:request_sync("textDocument/completion", params, PATIENCE_MS, 0).result.items)
end

local function use_each_feature(encoding, line_end)
  vim.lsp.config("stratir", { capabilities = { general = { positionEncodings = { encoding } } } })
  local file = vim.fn.tempname() .. ".mlir"
  vim.fn.writefile(vim.split(table.concat(TEXT, line_end) .. line_end, "\n"), file, "b")
  vim.cmd.edit(file)
  local client
  expect("attach in " .. encoding, encoding, function()
    client = vim.lsp.get_clients({ bufnr = 0 })[1]
    return client and client.offset_encoding
  end)

  replace(3, "!word", "!wrod")
  replace(9, "@twice", "@thrice")
  expect("diagnostics", { "!wrod", "call" }, underlined)
  go(6, "%sum")
  expect_places("definition in a wrong op", { place(3, "%sum") }, vim.lsp.buf.definition)
  replace(3, "!wrod", "!word")
  replace(9, "@thrice", "@twice")
  expect("diagnostics cleared", {}, underlined)

  for _, name in ipairs({ { "%z", 8, 9 }, { "^end", 5, 4 }, { "@twice", 2, 9 } }) do
    local text, defined, used = unpack(name)
    go(used, text)
    expect_places("definition of " .. text, { place(defined, text) }, vim.lsp.buf.definition)
    local first, second = math.min(defined, used), math.max(defined, used)
    expect_places("references of " .. text, { place(first, text), place(second, text) }, references)
  end
  expect_places("outline", { place(1, "!word"), place(2, "@twice"), place(8, "@main") }, vim.lsp.buf.document_symbol)

  expect("highlighting", "parameter", function()
    local line, column = unpack(place(8, "%z"))
    local token = (vim.lsp.semantic_tokens.get_at_pos(0, line - 1, column) or {})[1]
    return token and token.start_col == column and token.type
  end)

  go(6, "%sum")
  vim.lsp.buf.hover()
  expect("hover", { "%sum: i32", "`arith.addi`" }, hover)

  local renamed = table.concat(TEXT, "\n")
  for _, name in ipairs({ { 9, "%z", "%last" }, { 4, "^end", "^exit" }, { 9, "@twice", '@"2 ×"' }, { 3, "!word", "!w" } }) do
    local line, old, new = unpack(name)
    go(line, old)
    vim.lsp.buf.rename(new)
    renamed = table.concat(vim.split(renamed, old, { plain = true }), new)
    expect("rename of " .. old, renamed, function()
      return table.concat(vim.fn.getline(1, "$"), "\n")
    end)
  end

  vim.fn.append(9, "  %s = arith.")
  expect("completion of ops", true, function()
    return vim.list_contains(completions(client, 10), "arith.muli")
  end)
  replace(10, "arith.", "arith.muli %r, %")
  expect("completion of values", { "%r", "%last", "%y" }, function()
    return completions(client, 10)
  end)

  vim.cmd("bwipeout!")
  client:stop()
  expect("exit", 0, function()
    return #vim.lsp.get_clients()
  end)
end

use_each_feature("utf-16", "\r\n")
use_each_feature("utf-8", "\n")
