#include "renderer/import/collada/animation.h"

#include <algorithm>
#include <set>

#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "base/text.h"
#include "renderer/import/animation_choice.h"
#include "renderer/import/dcc/keys.h"

namespace farframe::collada {
namespace {

// The numbers that a channel sets: those of an element, from `first` on.
struct Target {
  const Element* element;
  size_t first = 0;
};

const Element& find_sid(const Element& scope, std::string_view sid, UnpackBudget& budget) {
  budget.spend(scope.children.size());
  for (const Element& child : scope.children) {
    if (child.attribute("sid") == sid) return child;
  }
  for (const Element& child : scope.children) {
    if (const Element& found = find_sid(child, sid, budget)) return found;
  }
  return Element::none;
}

// An address is an id, then sids after slashes, then perhaps ".X", "(index)" or "(column)(row)".
Target find_target(std::string_view address, const Document& document) {
  constexpr std::pair<std::string_view, size_t> members[] = {{".X", 0}, {".Y", 1}, {".Z", 2}, {".ANGLE", 3},
                                                             {".R", 0}, {".G", 1}, {".B", 2}, {".A", 3}};
  size_t first = 0;
  for (const auto& [member, index] : members) {
    if (!address.ends_with(member)) continue;
    address.remove_suffix(member.size());
    first = index;
    break;
  }
  for (int level = 0; level < 2 && address.ends_with(')'); ++level) {
    const size_t open = address.rfind('(');
    if (open == std::string_view::npos) break;
    first = 4 * first + dcc::to_index(parse_number(address.substr(open + 1, address.size() - open - 2)).value_or(-1));
    address = address.substr(0, open);
  }
  size_t slash = address.find('/');
  const Element* element = &document.find("node", address.substr(0, slash));
  if (element->attribute("id") != address.substr(0, slash)) element = &document.find_id(address.substr(0, slash));
  while (slash != std::string_view::npos) {
    address.remove_prefix(slash + 1);
    slash = address.find('/');
    element = &find_sid(*element, address.substr(0, slash), document.budget());
  }
  return {element->name == "source" ? &document.array_of(*element) : element, first};
}

// Mixing the numbers of two rotations shrinks what they turn. This replaces the mixed rotation and scale with those of
// a steady turn, unless a matrix is flat or the two are mirror images. All three are stored by rows.
void turn_steadily(const double* from, const double* to, double progress, std::span<double> mixed) {
  const glm::dmat3 ends[] = {transpose(glm::make_mat4(from)), transpose(glm::make_mat4(to))};
  if (!(determinant(ends[0]) * determinant(ends[1]) > 0)) return;
  glm::dquat turns[2];
  glm::dmat3 stretches[2];
  for (int i = 0; i < 2; ++i) {
    const glm::dvec3 x = normalize(ends[i][0]), z = normalize(cross(x, ends[i][1]));
    const glm::dmat3 rotation(x, cross(z, x), z);
    turns[i] = quat_cast(rotation);
    stretches[i] = transpose(rotation) * ends[i];
  }
  const glm::dmat3 matrix =
      mat3_cast(slerp(turns[0], turns[1], progress)) * (stretches[0] * (1 - progress) + stretches[1] * progress);
  for (int i = 0; i < 9; ++i) mixed[i / 3 * 4 + i % 3] = matrix[i % 3][i / 3];
}

// Empty if the sampler has no keys.
std::vector<double> sample(const Element& sampler, double time, bool is_matrix, Document& document) {
  const auto numbers = [&](std::string_view semantic) -> std::span<const double> {
    return *document.table(Document::input(sampler, semantic)).numbers;
  };
  const std::span times = numbers("INPUT"), values = numbers("OUTPUT");
  if (times.empty()) return {};
  document.budget().spend(times.size() + values.size());
  const size_t width = values.size() / times.size();
  const auto [before, after, progress] = dcc::find_keys(times, time);
  const std::span from = values.subspan(before * width, width), to = values.subspan(after * width, width);
  std::vector<double> result(from.begin(), from.end());
  const std::vector<std::string_view> kinds = document.words(Document::input(sampler, "INTERPOLATION"));
  const std::string_view kind = kinds.empty() ? "LINEAR" : kinds[std::min(before, kinds.size() - 1)];
  if (before == after || kind == "STEP") return result;

  const std::span leaving = numbers("OUT_TANGENT"), arriving = numbers("IN_TANGENT");
  const size_t tangent_count = std::min(leaving.size(), arriving.size());
  if ((kind != "BEZIER" && kind != "HERMITE") || tangent_count < times.size() * width) {
    for (size_t i = 0; i < width; ++i) result[i] = glm::mix(from[i], to[i], progress);
    if (is_matrix && width == 16) turn_steadily(from.data(), to.data(), progress, result);
    return result;
  }
  // A tangent is a time and a value. Collada 1.4.0 has the value alone, a third of the way to the other key.
  const bool has_times = tangent_count >= 2 * times.size() * width;
  const double span = times[after] - times[before];
  const auto control = [&](std::span<const double> tangents, size_t key, size_t i, double direction) {
    const size_t at = key * width + i;
    const glm::dvec2 point(times[key], values[at]);
    if (kind == "BEZIER")
      return has_times ? glm::make_vec2(&tangents[2 * at]) : glm::dvec2(point.x + direction * span / 3, tangents[at]);
    return point + direction / 3 * (has_times ? glm::make_vec2(&tangents[2 * at]) : glm::dvec2(span, tangents[at]));
  };
  for (size_t i = 0; i < width; ++i) {
    result[i] = dcc::bezier_value({glm::dvec2(times[before], from[i]), control(leaving, before, i, 1),
                                   control(arriving, after, i, -1), glm::dvec2(times[after], to[i])},
                                  time);
  }
  return result;
}

void play(const Element& animation, double time, Document& document, std::set<const Element*>& played,
          Warnings& warnings) {
  if (!played.insert(&animation).second) return;
  for (const Element* inner : animation.all("animation")) play(*inner, time, document, played, warnings);
  for (const Element* channel : animation.all("channel")) {
    const auto [element, first] = find_target(channel->attribute("target"), document);
    if (!*element) {
      warnings.add("invalid_part", "left out animation channels whose targets are not in the file");
      continue;
    }
    const Element& sampler = document.find_source("sampler", *channel);
    const std::vector<double> values = sample(sampler, time, element->name == "matrix", document);
    document.budget().spend(values.size() * 2 * sizeof(double));
    for (size_t i = 0; i < values.size(); ++i) document.animate(*element, first + i, values[i]);
  }
}

// Each animation is looked at once, however many clips play it.
class LastKeys {
 public:
  explicit LastKeys(const Document& document) : document_(document) {}

  double time_of(std::span<const Element* const> animations) {
    double last = 0;
    for (const Element* animation : animations) {
      const auto [known, is_new] = times_.try_emplace(animation);
      if (is_new) known->second = std::max(own_time(*animation), time_of(animation->all("animation")));
      last = std::max(last, known->second);
    }
    return last;
  }

 private:
  double own_time(const Element& animation) const {
    double last = 0;
    for (const Element* sampler : animation.all("sampler")) {
      const Element& source = document_.find_source("source", Document::input(*sampler, "INPUT"));
      const std::string_view times = trim(document_.array_of(source).text);
      last = std::max(last, parse_number(times.substr(times.find_last_of(" \t\r\n") + 1)).value_or(0));
    }
    return last;
  }

  const Document& document_;
  std::map<const Element*, double> times_;
};

struct Clip {
  std::string_view name;
  std::vector<const Element*> animations;
  double start = 0, end = 0;  // One that does not end after its start runs to its last key.
};

// A file without clips has one animation.
std::vector<Clip> clips_of(const Document& document) {
  std::vector<Clip> clips;
  for (const Element* element : document.library("library_animation_clips", "animation_clip")) {
    Clip& clip = clips.emplace_back(Clip{element->attribute(element->attribute("name").empty() ? "id" : "name")});
    for (const Element* instance : element->all("instance_animation"))
      clip.animations.push_back(&document.find("animation", instance->attribute("url")));
    clip.start = parse_number(element->attribute("start")).value_or(0);
    clip.end = parse_number(element->attribute("end")).value_or(clip.start);
  }
  const std::vector<const Element*> all = document.library("library_animations", "animation");
  if (clips.empty() && std::ranges::any_of(all, [](const Element* item) { return bool(item->descendant("channel")); }))
    clips.push_back({all.size() == 1 ? all[0]->attribute("name") : "", all});
  return clips;
}

}  // namespace

void animate(const ModelOptions& options, Document& document, Model& model) {
  const std::vector<Clip> clips = clips_of(document);
  LastKeys last_keys(document);
  for (const auto& [name, animations, start, end] : clips) {
    model.animations.emplace_back(name);
    model.durations.push_back(std::max(0.0, (end > start ? end : last_keys.time_of(animations)) - start));
  }
  const std::optional<size_t> chosen = choose_animation(options, model.animations);
  if (!chosen) return;
  const Clip& clip = clips[*chosen];
  const double time = std::min(clip.start + std::max(*options.time, 0.0), clip.end > clip.start ? clip.end : INFINITY);
  std::set<const Element*> played;
  for (const Element* animation : clip.animations) play(*animation, time, document, played, model.warnings);
}

}  // namespace farframe::collada
