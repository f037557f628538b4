#include "common/table.hpp"

#include <fmt/core.h>
#include <glib.h>

#include <algorithm>

namespace agelens {
namespace {

size_t width_of(const std::string& text) {
  size_t width = 0;
  for (const char* at = text.c_str(); *at != 0; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    width += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
  }
  return width;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const gunichar letter = g_utf8_get_char_validated(text.data(), std::ssize(text));
    const bool valid = g_unichar_validate(letter);
    const size_t size = valid ? g_unichar_to_utf8(letter, nullptr) : 1;
    shown += valid && !g_unichar_iscntrl(letter) ? text.substr(0, size) : "?";
    text.remove_prefix(size);
  }
  return shown;
}

void Table::add(const std::vector<std::string>& cells) {
  auto& row = rows_.emplace_back();
  for (const std::string& cell : cells) row.push_back(printable(cell));
  row.resize(rows_.front().size());
}

std::string Table::text() const {
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < rows_.front().size(); ++column) {
    size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, width_of(row[column]));
    const bool left = column == 0 || std::any_of(rows_.begin() + 1, rows_.end(), [&](auto& row) {
                        return g_unichar_isalpha(g_utf8_get_char(row[column].c_str()));
                      });
    for (size_t i = 0; i < rows_.size(); ++i) {
      const std::string& cell = rows_[i][column];
      const std::string padding(width - width_of(cell), ' ');
      lines[i] += fmt::format("{}{}  ", left ? cell : padding, left ? padding : cell);
    }
  }
  std::string text;
  for (const std::string& line : lines) {
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace agelens
