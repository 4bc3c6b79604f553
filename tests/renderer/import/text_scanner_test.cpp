#include "renderer/import/text_scanner.h"

#include <random>

#include <gtest/gtest.h>

namespace farframe {
namespace {

TEST(TextScanner, NumbersOfAnyLengthRoundAsTheCLibraryRoundsThem) {
  std::mt19937 random(5);
  const auto digits = [&](size_t count) {
    std::string text(count, '0');
    for (char& digit : text) digit = static_cast<char>('0' + random() % 10);
    return text;
  };
  for (int i = 0; i < 20000; ++i) {
    std::string number = (random() % 2 ? "-" : "") + digits(1 + random() % 10);
    if (random() % 4 > 0) number += "." + digits(random() % 11);
    if (random() % 8 == 0) number += "e-" + digits(1);
    const std::string text = number + std::string(random() % 24, '\n');
    ASSERT_EQ(TextScanner(text).number(), std::strtod(number.c_str(), nullptr)) << number;
  }
}

TEST(TextScanner, ALineEndsOnlyAtItsEnd) {
  for (size_t length = 1; length < 30; ++length) {
    for (const std::string end : {"\n", "\r", "\t\xC3\xA9\r\n", " \\ \n continued\n"}) {
      const std::string text = std::string(length, 'a') + end + "next and more words";
      TextScanner scanner(text);
      scanner.next_line();
      EXPECT_EQ(scanner.word(), "next") << text;
    }
  }
}

}  // namespace
}  // namespace farframe
