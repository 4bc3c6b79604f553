#include "tests/renderer/import/gcode/prints.h"
#include "tests/support/threemf.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string purge_line = "G0 X0 Y-3 Z.3\nG1 X60 E9\nG1 Y-2.6 E.1\nG1 X0 E9\n";
const std::string skirt = "G0 X15 Y15 Z.25\nG1 X35 E.8\nG1 Y35 E.8\nG1 X15 E.8\nG1 Y15 E.8\n";
const std::vector<double> tube_box{20, 20, 0.25, 30, 30, 0.75};

TEST(Slicers, EachOnesMarksLeaveOutThePurgeLineSkirtAndTower) {
  for (const auto& [skirt_mark, wall_mark, tower_mark] : std::initializer_list<std::array<std::string, 3>>{
           {";TYPE:Skirt/Brim", ";TYPE:External perimeter", ";TYPE:Wipe tower"},
           {";TYPE:SKIRT", ";TYPE:WALL-OUTER", ";TYPE:PRIME-TOWER"},
           {"; FEATURE: Brim", "; FEATURE: Outer wall", "; FEATURE: Prime tower"},
           {"; feature skirt", "; feature outer perimeter", "; feature ooze shield"},
           {"; skirt", "; outer perimeter", "; prime pillar"},
           {"; 'Skirt Path', 1.4 [feed mm/s]\n; 'Destring Prime'", "; 'Loop Path', 1.4 [feed mm/s]",
            "; 'Prime Pillar Path', 1.4 [feed mm/s]"},
       }) {
    const Model model = import(gcode_start + purge_line + skirt_mark + "\n" + skirt + wall_mark + "\n" +
                               tube_at(20, 20) + tower_mark + "\n" + tube_at(70, 70, 5));
    EXPECT_THAT(path_box(model), is_near(tube_box)) << skirt_mark;
    EXPECT_EQ(model.layers, 3u) << skirt_mark;
  }
}

TEST(Slicers, WithNoCommentsThePurgeLineAndSkirtAreKnownByWhereTheyLie) {
  const std::string low_purge = replaced(purge_line, "Z.3", "Z.1");
  for (const std::string& before : {purge_line, skirt, purge_line + skirt, low_purge + skirt}) {
    const Model model = import(gcode_start + before + tube_at(20, 20));
    EXPECT_THAT(path_box(model), is_near(tube_box)) << before;
    EXPECT_NEAR(bounds_of(flatten(*model.root)).min.z, 0, 1e-6) << before;
  }
}

TEST(Slicers, AWideFootIsNoSkirt) {
  const Model model = import(gcode_start + skirt + square_at(20, 20, 0.5) + square_at(20, 20, 0.75));
  EXPECT_THAT(path_box(model), is_near({15, 15, 0.25, 35, 35, 0.75}));
}

TEST(Slicers, AFileOfNothingButCustomMovesIsDrawn) {
  EXPECT_THAT(path_box(import(gcode_start + ";TYPE:Custom\n" + tube_at(20, 20))), is_near(tube_box));
}

TEST(Slicers, LabelledObjectsAndSupportsAreParts) {
  for (const auto& [lid, box] : std::initializer_list<std::array<std::string, 2>>{
           {"; printing object lid id:0 copy 0", "; printing object box id:1 copy 0"},
           {";MESH:lid", ";MESH:box"},
           {";PRINTING: lid", ";PRINTING: box"},
           {"M486 S0\nM486 Alid", "M486 S1 A\"box\""},
           {"EXCLUDE_OBJECT_START NAME=lid", "EXCLUDE_OBJECT_END\nEXCLUDE_OBJECT_START NAME='box'"},
           {"; printing object lid id:0 copy 0\n; start printing object, unique label id: 8\nM486 S0",
            "; printing object box id:1 copy 0\n; start printing object, unique label id: 9\nM486 S1"},
       }) {
    std::string text = gcode_start;
    for (const double z : {0.25, 0.5}) {
      text += ";TYPE:SUPPORT\n" + square_at(40, 0, z) + lid + "\n;TYPE:FILL\n" + square_at(0, 0, z);
      text += box + "\n" + square_at(20, 0, z);
    }
    const Model model = import(text);
    ASSERT_THAT(part_names(model), ElementsAre("lid", "box", "Supports")) << lid;
    for (size_t i = 0; i < 3; ++i) {
      EXPECT_EQ(part_at(model, i).mesh->primitive_count(), 8u) << lid;
      EXPECT_EQ(part_at(model, i).mesh->positions[0].x, 20.f * static_cast<float>(i)) << lid;
      EXPECT_THAT(model.root->children[i]->measures->no_volume_reason, HasSubstr("toolpath"));
    }
  }
}

// Of each layer's last line.
std::vector<Color> layer_colors(const std::string& text) {
  const Model model = import(text);
  const Part& part = part_at(model, 0);
  std::vector<Color> colors;
  for (size_t corner = 7; corner < part.mesh->corner_count(); corner += 8)
    colors.push_back(part.material->color ? *part.material->color : part.mesh->colors.at(part.mesh->vertex_at(corner)));
  return colors;
}

TEST(Slicers, BeadsHaveTheirFilamentsColours) {
  const Color red(1, 0, 0, 1), green(0, 1, 0, 1), blue(0, 0, 1, 1);
  const std::string print = gcode_start + square_at(0, 0, 0.25) + "T1\nT255\n" + square_at(0, 0, 0.5);
  const std::string colors = "; filament_colour = #FF0000;#00FF0000\n; extruder_colour = \"\";#0000FF\n";
  EXPECT_THAT(layer_colors(print + colors), ElementsAre(red, blue));
  EXPECT_THAT(layer_colors(colors + "; wall_loops = 2\n" + print), ElementsAre(red, green));
  EXPECT_THAT(layer_colors(print + ";COLOR_CHANGE,T1,#00FF00\nM600\n" + square_at(0, 0, 0.75) + colors),
              ElementsAre(red, blue, green));
  const std::vector<Color> unnamed = layer_colors(print);
  EXPECT_NE(unnamed[0], unnamed[1]);
  EXPECT_FALSE(part_at(import(gcode_start + tube_at(0, 0)), 0).material->color);
}

TEST(Slicers, ASliced3mfHasAPrintOnEachPlateThatWasSliced) {
  const std::string label = "; start printing object, unique label id: 47\n";
  const std::string file = threemf_of(
      model_xml("", ""),
      {{"Metadata/plate_2.gcode", gcode_start + label + tube_at(20, 20)},
       {"Metadata/plate_3.gcode", gcode_start + tube_at(0, 0, 5)},
       {"Metadata/slice_info.config", "<config><plate><object identify_id='47' name='Cube'/></plate></config>"},
       {"Metadata/model_settings.config",
        "<config><plate/><plate/><plate><metadata key='plater_name' value='Tall'/></plate></config>"}});
  const Model first = import(file);
  EXPECT_THAT(first.plates, ElementsAre("Plate 1", "Plate 2", "Tall"));
  EXPECT_THAT(path_box(first), is_near(tube_box));
  EXPECT_THAT(part_names(first), ElementsAre("Cube"));
  EXPECT_THAT(warnings_of(first), HasSubstr("drew plate 2 of 3"));
  EXPECT_EQ(import(file, "", MemoryFolder(), {.plate = "Tall"}).layers, 5u);
  EXPECT_THAT([&] { import(file, "", MemoryFolder(), {.plate = "1"}); }, refused(ErrorCode::empty_model, "not sliced"));
}

TEST(Slicers, A3mfWithBothIsItsMeshUnlessALayerIsAskedFor) {
  const std::string file =
      threemf_of(model_xml(object_xml(1)), {{"Metadata/plate_1.gcode", gcode_start + tube_at(0, 0)}});
  EXPECT_EQ(area_of(import(file)), 8);
  EXPECT_EQ(import(file, "", MemoryFolder(), {.layer = 2}).layers, 3u);
}

}  // namespace
}  // namespace farframe::test
