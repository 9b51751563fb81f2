#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fakefleet {

// The text with everything that a terminal would act on spelt out instead: control characters (line breaks too),
// marks that reorder or hide text, and bytes that are not UTF-8. The escapes look like \x1b and \u202e.
std::string Harmless(std::string_view text);

// The columns that harmless text takes, at one for each character.
std::size_t DisplayWidth(std::string_view text);

// The text made harmless and broken at spaces into lines that fit a narrow terminal, each ending in a line break.
// The first line starts with `lead`, and the others are indented as far.
std::string Paragraph(std::string_view lead, std::string_view text);

// One harmless word that a shell reads back as `word`.
std::string ShellQuote(std::string_view word);

// A harmless cell, quoted if need be. What a spreadsheet would run as a formula gets an apostrophe.
std::string CsvCell(std::string_view text);

}  // namespace fakefleet
