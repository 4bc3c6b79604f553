#include "renderer/geometry/measure/part_measures.h"
#include "tests/support/threemf.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Block {
  std::string name, type;
  glm::dvec3 low, high;
  std::string top = {};  // Attributes of the two triangles at its top.
};

std::string mesh_xml(int id, const std::vector<Block>& blocks) {
  constexpr int corners[] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                             2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
  std::string vertices, triangles;
  for (size_t i = 0; i < blocks.size(); ++i) {
    for (int corner = 0; corner < 8; ++corner) {
      const glm::dvec3 at = mix(blocks[i].low, blocks[i].high, glm::bvec3(corner & 4, corner & 2, corner & 1));
      vertices += fmt::format("<vertex x='{}' y='{}' z='{}'/>", at.x, at.y, at.z);
    }
    for (int n = 0; n < 36; n += 3) {
      triangles += fmt::format("<triangle v1='{}' v2='{}' v3='{}' {}/>", 8 * i + corners[n], 8 * i + corners[n + 1],
                               8 * i + corners[n + 2], n < 30 ? "" : blocks[i].top);
    }
  }
  return fmt::format("<object id='{}'><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh></object>", id,
                     vertices, triangles);
}

std::string named(const std::string& name) {
  return fmt::format("<metadata key='name' value='{}'/>", name);
}

Model prusa(const std::vector<Block>& blocks) {
  std::string volumes;
  for (size_t i = 0; i < blocks.size(); ++i) {
    volumes +=
        fmt::format("<volume firstid='{}' lastid='{}'>{}<metadata key='volume_type' value='{}'/></volume>", 12 * i,
                    12 * i + 11, named(blocks[i].name), blocks[i].type.empty() ? "ModelPart" : "NegativeVolume");
  }
  return import(threemf_of(
      model_xml(mesh_xml(1, blocks)),
      {{"Metadata/Slic3r_PE_model.config", "<config><object id='1'>" + named("thing") + volumes + "</object></config>"},
       {"Metadata/Slic3r_PE.config", "; filament_colour = #FF0000;#00FF00\n"}}));
}

// Each part's mesh is mirrored and moved, and its component puts it back.
Model bambu(const std::vector<Block>& blocks) {
  std::string objects, components, parts;
  for (int i = 0; i < std::ssize(blocks); ++i) {
    Block block = blocks[i];
    std::tie(block.low.x, block.high.x) = std::pair(7 * i - block.high.x, 7 * i - block.low.x);
    objects += mesh_xml(2 + i, {block});
    components += fmt::format("<component objectid='{}' transform='-1 0 0 0 1 0 0 0 1 {} 0 0'/>", 2 + i, 7 * i);
    parts += fmt::format("<part id='{}' subtype='{}_part'>{}</part>", 2 + i, block.type.empty() ? "normal" : block.type,
                         named(block.name));
  }
  return import(threemf_of(
      model_xml(objects + group_xml(1, components)),
      {{"Metadata/model_settings.config", "<config><object id='1'>" + named("thing") + parts + "</object></config>"},
       {"Metadata/project_settings.config", R"({"filament_colour": ["#FF0000", "#00FF00"]})"}}));
}

std::vector<std::pair<std::string, long>> volumes_of(const Model& model) {
  std::vector<std::pair<std::string, long>> volumes;
  for (const MeasuredPart& part : measure_parts(*model.root)) {
    if (part.number > 0) volumes.emplace_back(part.node->name, std::lround(part.measures.volume.value_or(-1)));
  }
  return volumes;
}

const Block slab{"slab", "", {0, 0, 0}, {10, 10, 4}}, pocket{"pocket", "negative", {2, 2, 1}, {5, 6, 4}};

TEST(NegativeVolume, LeavesWallsOfThePartsFilamentAndKeepsPaint) {
  Block painted = slab;
  painted.top = "paint_color='8'";
  for (const Model& model : {prusa({painted, pocket}), bambu({painted, pocket})}) {
    EXPECT_EQ(warnings_of(model), "");
    EXPECT_THAT(volumes_of(model), ElementsAre(std::pair("thing", 400 - 36)));
    Areas areas = areas_by_color(model);
    EXPECT_NEAR(areas["00FF00"], 100 - 12, 1e-3);
    EXPECT_NEAR(areas["FF0000"], 100 + 160 + 12 + 14 * 3, 1e-3);
  }
}

TEST(NegativeVolume, CutsTheVolumesBeforeIt) {
  const Block peg{"peg", "", {3, 3, 1}, {4, 5, 6}};
  for (const auto& project : {prusa, bambu}) {
    EXPECT_THAT(volumes_of(project({slab, pocket, peg})),
                ElementsAre(std::pair("thing", 374), std::pair("slab", 364), std::pair("peg", 10)));
    for (const Model& model : {project({slab, peg, pocket}), project({pocket, slab, peg})})
      EXPECT_THAT(volumes_of(model), ElementsAre(std::pair("thing", 368), std::pair("slab", 364), std::pair("peg", 4)));
  }
}

TEST(NegativeVolume, ThatIsNotClosedLeavesAWarningAndNoVolume) {
  const Model model = prusa({slab, {"flat", "negative", {2, 2, 1}, {5, 6, 1}}});
  EXPECT_THAT(warnings_of(model), HasSubstr("without cutting it from \"slab\""));
  EXPECT_THAT(measure_parts(*model.root)[0].measures.no_volume_reason, HasSubstr("negative volume"));
}

}  // namespace
}  // namespace farframe::test
