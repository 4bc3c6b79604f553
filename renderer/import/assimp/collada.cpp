#include <exception>
#include <map>

#include <expat.h>

#include "renderer/import/assimp/assimp.h"
#include "renderer/import/assimp/convert.h"
#include "renderer/import/assimp/node_graph.h"
#include "renderer/scene/text.h"

namespace farframe {
namespace {

std::string_view attribute(const char** attributes, std::string_view name) {
  for (; *attributes; attributes += 2) {
    if (name == attributes[0]) return attributes[1];
  }
  return {};
}

// A pass over the XML before assimp's. It finds the axis and the unit, and refuses what assimp would not survive.
class Survey {
 public:
  explicit Survey(std::string_view text) : size_(text.size()) {
    // As Latin-1, names in any encoding pass, whatever the file declares.
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate("ISO-8859-1"),
                                                                              XML_ParserFree);
    parser_ = parser.get();
    XML_SetUserData(parser_, this);
    XML_SetElementHandler(parser_, guarded<&Survey::start, const char*, const char**>,
                          guarded<&Survey::end, const char*>);
    XML_SetCharacterDataHandler(parser_, guarded<&Survey::characters, const char*, int>);
    constexpr size_t chunk = 1 << 24;
    for (size_t at = 0; at < text.size(); at += chunk) {
      const std::string_view piece = text.substr(at, chunk);
      if (XML_Parse(parser_, piece.data(), static_cast<int>(piece.size()), at + chunk >= text.size()) == XML_STATUS_OK)
        continue;
      if (failure_) std::rethrow_exception(failure_);
      if (closed_) break;
      throw Error(ErrorCode::invalid_model, "line {}: the Collada file is not well-formed XML: {}",
                  XML_GetCurrentLineNumber(parser_), XML_ErrorString(XML_GetErrorCode(parser_)));
    }
    link_instances();
    assimp::check_node_graph(graph_, 0);
  }

  Axis up() const { return trim(up_) == "Z_UP" ? Axis::z : trim(up_) == "X_UP" ? Axis::x : Axis::y; }
  double meters() const { return meters_; }

 private:
  struct Open {
    std::string name;
    size_t node;  // The nearest one at or above the element.
  };

  // An exception must not pass through expat.
  template <auto handler, class... Arguments>
  static void guarded(void* data, Arguments... arguments) {
    Survey& survey = *static_cast<Survey*>(data);
    try {
      if (!survey.failure_) (survey.*handler)(arguments...);
    } catch (...) {
      survey.failure_ = std::current_exception();
      XML_StopParser(survey.parser_, false);
    }
  }

  void start(const char* element, const char** attributes) {
    const std::string_view name = element;
    assimp::check_depth(open_.size() / 2);
    size_t node = open_.empty() ? 0 : open_.back().node;
    if (name == "node" || name == "visual_scene") {
      const bool is_listed = name == "visual_scene" || (!open_.empty() && open_.back().name == "library_nodes");
      if (!is_listed || name == "visual_scene") graph_[node].push_back(graph_.size());
      node = graph_.size();
      graph_.emplace_back();
      if (is_listed) listed_[std::string(attribute(attributes, "id"))] = node;
      if (open_.size() > 1 && open_[1].name == "library_visual_scenes") {
        for (const char* key : {"id", "name"}) in_scenes_.try_emplace(std::string(attribute(attributes, key)), node);
      }
    } else if (name == "instance_node") {
      if (const auto url = attribute(attributes, "url"); url.starts_with('#'))
        instances_.emplace_back(node, url.substr(1));
    } else if (name == "unit" && open_.size() == 2) {
      meters_ = parse_number(attribute(attributes, "meter")).value_or(1);
    }
    const std::string_view count = attribute(attributes, "count");
    if (!count.empty() && !(std::abs(parse_number(count).value_or(0)) <= static_cast<double>(size_))) {
      throw Error(ErrorCode::invalid_model, "line {}: {} counts {} items, more than the file can hold",
                  XML_GetCurrentLineNumber(parser_), quote(name), quote(count));
    }
    open_.push_back({std::string(name), node});
  }

  void end(const char* /*element*/) {
    open_.pop_back();
    closed_ = open_.empty();
  }

  void characters(const char* text, int length) {
    if (open_.size() == 3 && open_.back().name == "up_axis") up_.append(text, length);
  }

  // In the order that assimp looks for them.
  void link_instances() {
    for (const auto& [node, target] : instances_) {
      const auto& names = listed_.contains(target) ? listed_ : in_scenes_;
      if (const auto found = names.find(target); found != names.end()) graph_[node].push_back(found->second);
    }
  }

  size_t size_;
  XML_Parser parser_;
  std::exception_ptr failure_;
  std::vector<Open> open_;
  bool closed_ = false;
  assimp::NodeGraph graph_{1};
  std::map<std::string, size_t> listed_, in_scenes_;
  std::vector<std::pair<size_t, std::string>> instances_;
  std::string up_;
  double meters_ = 1;
};

}  // namespace

bool is_collada(std::string_view text) {
  const std::string_view start = trim(text.substr(0, 16384));
  return start.starts_with('<') && start.find("<COLLADA") != std::string_view::npos;
}

Model read_collada(const ModelFile& file) {
  constexpr assimp::Format format{.ending = "dae", .name = "Collada", .root_converts = true};
  const std::string_view text = trim(file.bytes.view());
  const Survey survey(text);
  const assimp::ScenePtr scene = assimp::load_scene(text, format);
  Model model = assimp::convert(*scene, format, file);
  if (scene->mFlags & AI_SCENE_FLAGS_INCOMPLETE) {
    if (scene->mRootNode->mNumChildren == 0) throw Error(ErrorCode::empty_model, "the Collada file's scene is empty");
    model.warnings.add("no_meshes",
                       "the Collada file has no meshes, so markers show where its joints, cameras and lights are");
  }
  model.up = survey.up();
  model.unit = assimp::unit_name(survey.meters());
  return model;
}

}  // namespace farframe
