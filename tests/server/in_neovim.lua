-- Uses portfix as a person would, in the file that Neovim was started with. `init.lua` holds only the set-up of the docs.

local function wait_until(what, is_so)
  assert(vim.wait(120000, is_so, 20), what .. ' never came: ' .. vim.inspect(vim.diagnostic.get(0)))
end

local function are_found(rules)
  local found = vim.diagnostic.get(0)
  table.sort(found, function(one, other) return one.lnum < other.lnum end)
  return table.concat(vim.tbl_map(function(item) return item.code end, found), ' ') == rules
end

local function wait_for(rules)
  wait_until(rules, function() return are_found(rules) end)
end

local function go_to(text)
  assert(vim.fn.search(text, 'cw') > 0, text)
end

-- The server drops an action if any text changes meanwhile, and Neovim may be late in sending the new header's.
local function choose(words, rules_left)
  vim.ui.select = function(items, _, on_choice)
    on_choice(vim.iter(items):find(function(item) return item.action.title:find(words) end))
  end
  for _ = 1, 3 do
    vim.cmd.normal('gra')
    if vim.wait(20000, function() return are_found(rules_left) end, 20) then return end
  end
  wait_for(rules_left)
end

wait_for('device-clamp')
vim.fn.append('$', vim.split(vim.env.TYPED, '\n', { trimempty = true }))
wait_for('device-clamp shared-alignas vector-data-member')

local marked = vim.iter(vim.diagnostic.get(0)):find(function(item) return item.code == 'shared-alignas' end)
local text = vim.api.nvim_buf_get_text(0, marked.lnum, marked.col, marked.end_lnum, marked.end_col, {})
assert(text[1] == 'alignas(16)', text[1])

go_to('alignas')
vim.cmd.normal('K')
wait_until('the explanation', function() return vim.b.lsp_floating_preview ~= nil end)
local page = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, true)
assert(page[1] == '# shared-alignas', page[1])

go_to('std::clamp')
choose('clamp', 'shared-alignas vector-data-member')
go_to('data')
choose('Suppress', 'shared-alignas')
choose('Fix all', '')
vim.cmd.wall()
