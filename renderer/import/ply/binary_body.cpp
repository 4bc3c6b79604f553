#include <bit>

#include "base/parallel.h"
#include "base/text.h"
#include "renderer/import/ply/body.h"
#include "renderer/import/with_type.h"

namespace farframe::ply {
namespace {

constexpr size_t block_rows = 2048;

// Calls `use` with a value of the C++ type that `type` stands for.
template <class Use>
auto with_type(Type type, Use use) {
  return with_type_at<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>(
      static_cast<size_t>(type), use);
}

size_t size_of(Type type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

template <class T>
T load_swapped(const char* address) {
  if constexpr (sizeof(T) == 8) return std::bit_cast<T>(__builtin_bswap64(load<uint64_t>(address)));
  if constexpr (sizeof(T) == 4) return std::bit_cast<T>(__builtin_bswap32(load<uint32_t>(address)));
  if constexpr (sizeof(T) == 2) return std::bit_cast<T>(__builtin_bswap16(load<uint16_t>(address)));
  return load<T>(address);
}

// Consecutive rows whose lists are of the same lengths, so that each property lies at a fixed stride.
struct Run {
  struct Field {
    size_t offset, count;  // Of the values, after a list's length.
  };

  size_t rows = 0, stride = 0;
  std::vector<Field> fields;
};

class BinaryBody : public Body {
 public:
  BinaryBody(std::string_view file, const Layout& layout, Warnings& warnings)
      : file_(file), layout_(layout), blocks_(layout.elements.size()) {
    size_t offset = layout.body_offset;
    Run run;
    for (size_t i = 0; i < blocks_.size(); ++i) {
      const Element& element = layout.elements[i];
      if (element.count == 0 || element.properties.empty()) continue;
      blocks_[i] = find_even_blocks(element, offset);
      for (size_t row = blocks_[i].size() * block_rows; row < element.count;) {
        const size_t end = std::min(element.count, row + block_rows);
        Block& block = blocks_[i].emplace_back(Block{offset, row, end - row});
        for (; row < end; row += run.rows, offset += run.rows * run.stride) measure(element, offset, row, end, run);
        block.is_even = run.rows == block.rows;
      }
    }
    if (file.find_first_not_of(std::string_view("\0\r\n ", 4), offset) != std::string_view::npos) {
      warnings.add("trailing_bytes", "left out {} bytes that follow what the PLY header describes",
                   file.size() - offset);
    }
  }

  size_t block_count(size_t element) const override { return blocks_[element].size(); }

  Table decode(size_t element_index, size_t block_index) const override {
    const Element& element = layout_.elements[element_index];
    const Block& block = blocks_[element_index][block_index];
    Table table{block.first_row, block.rows};
    Run run;
    const size_t end = block.first_row + block.rows;
    for (size_t row = block.first_row, offset = block.offset; row < end;
         row += run.rows, offset += run.rows * run.stride) {
      measure(element, offset, row, end, run);
      for (size_t i = 0; i < run.fields.size(); ++i) {
        const Property& property = element.properties[i];
        if (property.role == Role::unused) continue;
        Table::Column& column = table[property.role];
        const auto [start, count] = run.fields[i];
        if (property.count_type) column.sizes.insert(column.sizes.end(), run.rows, count);
        const size_t filled = column.values.size();
        column.values.resize(filled + run.rows * count);
        convert(property.type, file_.data() + offset + start, run.rows, run.stride, count,
                column.values.data() + filled);
      }
    }
    return table;
  }

  std::span<uint32_t> copy_triangles(size_t element_index, size_t block_index,
                                     std::span<uint32_t> places) const override {
    const Element& element = layout_.elements[element_index];
    const Block& block = blocks_[element_index][block_index];
    const Property* corners = element.find(Role::corners);
    if (!block.is_even || layout_.encoding != Encoding::little_endian ||
        (corners->type != Type::int32 && corners->type != Type::uint32)) {
      return {};
    }
    Run run;
    measure(element, block.offset, block.first_row, block.first_row + 1, run);
    const auto [start, count] = run.fields[corners - element.properties.data()];
    if (count != 3) return {};
    places = places.subspan(3 * block.first_row, 3 * block.rows);
    const char* from = file_.data() + block.offset + start;
    for (size_t i = 0, stride = run.stride; i < places.size(); i += 3, from += stride)
      std::memcpy(&places[i], from, 3 * sizeof(uint32_t));
    return places;
  }

 private:
  struct Block {
    size_t offset, first_row, rows;
    bool is_even = false;  // It is one run.
  };

  // Most elements' rows are all like the first, and that can be checked side by side. Moves `offset` past the whole
  // blocks for which it holds.
  std::vector<Block> find_even_blocks(const Element& element, size_t& offset) const {
    Run first;
    measure(element, offset, 0, 1, first);
    first.rows = block_rows;
    const size_t block_size = block_rows * first.stride;
    std::vector<Block> blocks(std::min(element.count / block_rows, (file_.size() - offset) / block_size));
    parallel_for(blocks.size(), [&](size_t n) {
      blocks[n] = {offset + n * block_size, n * block_rows, block_rows, true};
      for (size_t i = 0; i < first.fields.size(); ++i) {
        const auto type = element.properties[i].count_type;
        if (!type) continue;
        const char *model = &file_[offset + first.fields[i].offset - size_of(*type)], *own = model + n * block_size;
        blocks[n].is_even &=
            std::memcmp(model, own, size_of(*type)) == 0 && count_alike(own, *type, first, 1) == block_rows;
      }
    });
    blocks.erase(std::ranges::find(blocks, false, &Block::is_even), blocks.end());
    offset += blocks.size() * block_size;
    return blocks;
  }

  void convert(Type type, const char* from, size_t rows, size_t stride, size_t count, double* to) const {
    with_type(type, [=, swap = layout_.encoding == Encoding::big_endian]<class T>(T) {
      for (size_t i = 0; i < count; ++i) {
        for (size_t row = 0; row < rows; ++row) {
          const char* value = from + row * stride + i * sizeof(T);
          to[row * count + i] = static_cast<double>(swap ? load_swapped<T>(value) : load<T>(value));
        }
      }
    });
  }

  // Finds the run that starts at `offset` with `row`, and stops by `end_row`. It lies within the file.
  void measure(const Element& element, size_t offset, size_t row, size_t end_row, Run& run) const {
    const size_t left = file_.size() - offset;
    run.fields.clear();
    run.stride = 0;
    const auto take = [&](double bytes) {
      if (!(bytes <= static_cast<double>(left - run.stride))) {
        throw Error(ErrorCode::invalid_model,
                    "the PLY file is cut short: it ends at byte {}, after {} of its {} {} rows", file_.size(), row,
                    element.count, quote(element.name));
      }
      return std::exchange(run.stride, run.stride + static_cast<size_t>(bytes));
    };
    for (const Property& property : element.properties) {
      double count = 1;
      if (property.count_type) {
        const size_t at = offset + take(static_cast<double>(size_of(*property.count_type)));
        convert(*property.count_type, &file_[at], 1, 0, 1, &count);
        if (!is_count(count)) throw Error(ErrorCode::invalid_model, "byte {}: a list can't have {} items", at, count);
      }
      run.fields.push_back({take(count * static_cast<double>(size_of(property.type))), static_cast<size_t>(count)});
    }
    // Each list in turn shortens the run. Looking ahead in growing steps keeps a late one from wasting the work.
    const size_t most = std::min(end_row - row, left / run.stride);
    run.rows = 1;
    for (size_t reach = 1; run.rows == reach && reach < most;) {
      const size_t checked = run.rows;
      run.rows = reach = std::min(most, 4 * reach);
      for (size_t i = 0; i < run.fields.size(); ++i) {
        if (const auto type = element.properties[i].count_type) {
          run.rows = count_alike(&file_[offset + run.fields[i].offset - size_of(*type)], *type, run, checked);
        }
      }
    }
  }

  // How many of the run's rows repeat the value at `first`, given that `checked` do.
  static size_t count_alike(const char* first, Type type, const Run& run, size_t checked) {
    return with_type(type, [&]<class T>(T) {
      size_t rows = checked;
      while (rows < run.rows && load<T>(first + rows * run.stride) == load<T>(first)) ++rows;
      return rows;
    });
  }

  std::string_view file_;
  const Layout& layout_;
  std::vector<std::vector<Block>> blocks_;
};

}  // namespace

std::unique_ptr<Body> open_binary_body(std::string_view file, const Layout& layout, Warnings& warnings) {
  return std::make_unique<BinaryBody>(file, layout, warnings);
}

}  // namespace farframe::ply
