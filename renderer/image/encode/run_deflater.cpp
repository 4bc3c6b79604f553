#include "renderer/image/encode/run_deflater.h"

#include <algorithm>
#include <array>
#include <bit>

namespace farframe {
namespace {

// A token's symbols are the bytes 0 to 255, `nothing`, and after that the runs of 1 to 64 words.
constexpr uint64_t nothing = 256, longest_run = 64, symbol_count = nothing + longest_run + 1;
constexpr uint64_t three_of_nothing = nothing << 16 | nothing << 32 | nothing << 48;

// Deflate's own alphabet has the bytes, the end of the block, and then ranges of lengths.
constexpr size_t end_of_block = 256, alphabet_size = 286;
// Four such codes fit in 64 bits beside what is left of a byte.
constexpr unsigned longest_code = 14;

struct Code {
  uint32_t bits = 0, size = 0;
};

// Its bytes go in the order 0, 2, 1, 3, which takes the fewest steps.
uint64_t token_of(uint32_t word) {
  return (word & 0x00ff00ff) | uint64_t{word & 0xff00ff00} << 24;
}

std::array<uint16_t, 4> symbols_of(const uint64_t& token) {
  const auto* bytes = reinterpret_cast<const char*>(&token);
  return {load<uint16_t>(bytes), load<uint16_t>(bytes + 4), load<uint16_t>(bytes + 2), load<uint16_t>(bytes + 6)};
}

// The letter for a run's length, and the bits that follow it to place the length within the letter's range.
std::pair<size_t, Code> letter_of(size_t run) {
  const auto above_least = static_cast<uint32_t>(4 * run - 3);
  const auto size = static_cast<uint32_t>(std::max<int>(0, std::bit_width(above_least) - 3));
  return {end_of_block + 1 + 4 * size + (above_least >> size), {above_least & ((1u << size) - 1), size}};
}

// Huffman's, by merging the two lightest of the sorted letters and the subtrees made so far.
std::array<Code, alphabet_size> code_sizes(const std::array<uint32_t, alphabet_size>& counts, uint32_t least_count) {
  std::vector<std::pair<uint32_t, uint32_t>> letters;
  for (uint32_t letter = 0; letter < alphabet_size; ++letter) {
    if (counts[letter] > 0) letters.emplace_back(std::max(counts[letter], least_count), letter);
  }
  std::ranges::sort(letters);
  const size_t leaves = letters.size(), root = 2 * leaves - 2;
  std::array<uint32_t, 2 * alphabet_size> weights{}, parents{}, depths{};
  for (size_t i = 0; i < leaves; ++i) weights[i] = letters[i].first;
  for (size_t leaf = 0, subtree = leaves, made = leaves; made <= root; ++made) {
    for (int child = 0; child < 2; ++child) {
      const bool takes_leaf = leaf < leaves && (subtree == made || weights[leaf] <= weights[subtree]);
      const size_t lightest = takes_leaf ? leaf++ : subtree++;
      weights[made] += weights[lightest];
      parents[lightest] = static_cast<uint32_t>(made);
    }
  }
  for (size_t node = root; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  if (std::ranges::max(depths) > longest_code) return code_sizes(counts, 2 * least_count);
  std::array<Code, alphabet_size> codes;
  for (size_t i = 0; i < leaves; ++i) codes[letters[i].second].size = depths[i];
  return codes;
}

// Deflate packs a code from its highest bit, and all else from the lowest.
Code reversed(uint32_t bits, uint32_t size) {
  Code code{0, size};
  for (uint32_t i = 0; i < size; ++i) code.bits |= (bits >> i & 1) << (size - 1 - i);
  return code;
}

// Codes of one size count up in the order of their letters, and follow the shorter ones.
void assign_bits(std::span<Code> codes) {
  std::array<uint32_t, longest_code + 2> next{};
  for (const Code& code : codes) next[code.size + 1] += code.size > 0;
  for (size_t size = 2; size < next.size(); ++size) next[size] = 2 * (next[size - 1] + next[size]);
  for (Code& code : codes) code = reversed(next[code.size]++, code.size);
}

// It writes up to eight bytes past its end.
struct BitWriter {
  void put(uint64_t bits, uint32_t size) {
    pending |= bits << used;
    used += size;
    std::memcpy(next, &pending, sizeof pending);
    next += used / 8;
    pending >>= used & ~7u;
    used %= 8;
  }
  void put(Code code) { put(code.bits, code.size); }

  char* next;
  uint64_t pending = 0;
  uint32_t used = 0;
};

// Each size is written in four bits. Of the four distances that it lists, the last has the code 1, and means 4.
void write_header(std::span<const Code> codes, BitWriter& writer) {
  constexpr uint32_t dynamic_block = 0b100, repeaters = 3, sizes = 16;
  constexpr uint32_t distance_sizes[] = {0, 0, 1, 1};
  writer.put(dynamic_block, 3);
  writer.put(alphabet_size - 257, 5);
  writer.put(std::size(distance_sizes) - 1, 5);
  writer.put(repeaters + sizes - 4, 4);
  for (uint32_t i = 0; i < repeaters + sizes; ++i) writer.put(i < repeaters ? 0 : 4, 3);
  for (const Code& code : codes) writer.put(reversed(code.size, 4));
  for (const uint32_t size : distance_sizes) writer.put(reversed(size, 4));
}

}  // namespace

RunDeflater::RunDeflater(size_t rows, size_t row_size) : tokens_(rows * (row_size / 4 + 4)) {}

void RunDeflater::add(std::span<const uint8_t> row) {
  constexpr size_t block = 16;
  uint64_t* last = tokens_.data() + count_;
  *last = row[0] | three_of_nothing;
  const uint8_t* bytes = row.data() + 1;
  const size_t words = (row.size() - 1) / 4;
  uint32_t previous = words > 0 ? ~load<uint32_t>(bytes) : 0;
  uint64_t run = 0;
  for (size_t first = 0; first < words; first += block) {
    const size_t end = std::min(words, first + block);
    if (run > 0 && end - first == block && std::memcmp(bytes + 4 * first - 4, bytes + 4 * first, 4 * block) == 0) {
      if ((run += block) > longest_run) {
        *last++ = (nothing + longest_run) | three_of_nothing;
        run -= longest_run;
      }
      *last = (nothing + run) | three_of_nothing;
      continue;
    }
    for (size_t i = first; i < end; ++i) {
      const auto word = load<uint32_t>(bytes + 4 * i);
      const uint64_t repeats = -uint64_t{word == std::exchange(previous, word)};
      run = (run % longest_run + 1) & repeats;
      last += run <= 1;
      *last = (((nothing + run) | three_of_nothing) & repeats) | (token_of(word) & ~repeats);
    }
  }
  for (const uint8_t byte : row.subspan(1 + 4 * words)) *++last = byte | three_of_nothing;
  count_ = last + 1 - tokens_.data();
}

void RunDeflater::finish(bool is_last, std::string& out) const {
  const std::span tokens(tokens_.data(), count_);
  // With one table, each count would wait for the one before.
  uint32_t seen[4][symbol_count] = {};
  for (const uint64_t& token : tokens) {
    const auto [a, b, c, d] = symbols_of(token);
    ++seen[0][a];
    ++seen[1][b];
    ++seen[2][c];
    ++seen[3][d];
  }
  std::array<uint32_t, alphabet_size> counts{};
  for (size_t byte = 0; byte < nothing; ++byte)
    counts[byte] = seen[0][byte] + seen[1][byte] + seen[2][byte] + seen[3][byte];
  counts[end_of_block] = 1;
  for (size_t run = 1; run <= longest_run; ++run) counts[letter_of(run).first] += seen[0][nothing + run];
  std::array<Code, alphabet_size> letters = code_sizes(counts, static_cast<uint32_t>(count_ >> 12) + 1);
  assign_bits(letters);

  std::array<Code, symbol_count> codes;
  std::copy_n(letters.begin(), nothing, codes.begin());
  for (size_t run = 1; run <= longest_run; ++run) {
    const auto [letter, extra] = letter_of(run);
    const Code start = letters[letter];
    codes[nothing + run] = {start.bits | (extra.bits | 1u << extra.size) << start.size, start.size + extra.size + 1};
  }

  constexpr size_t header_room = 256;
  Buffer<char> bytes(header_room + count_ * 4 * longest_code / 8);
  BitWriter writer{bytes.data()};
  write_header(letters, writer);
  BitWriter body = writer;
  for (const uint64_t& token : tokens) {
    const auto [a, b, c, d] = symbols_of(token);
    const uint32_t half = codes[a].size + codes[b].size;
    body.put((codes[a].bits | codes[b].bits << codes[a].size) | uint64_t{codes[c].bits | codes[d].bits << codes[c].size}
                                                                    << half,
             half + codes[c].size + codes[d].size);
  }
  body.put(letters[end_of_block]);
  // An empty block of stored bytes starts on a whole byte.
  body.put(is_last, 3);
  body.put(0, -body.used % 8);
  body.put(0xffff0000, 32);
  constexpr size_t checksum_room = 4;
  out.reserve(out.size() + (body.next - bytes.data()) + checksum_room);
  out.append(bytes.data(), body.next);
}

}  // namespace farframe
