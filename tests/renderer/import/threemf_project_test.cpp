#include "tests/support/threemf.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const ZipEntry bambu_filaments{"Metadata/project_settings.config",
                               R"({"filament_colour": ["#FF0000", "#00FF00", "#0000FF", "#FFFFFF"]})"};

std::string setting(const std::string& key, const auto& value) {
  return fmt::format("<metadata key='{}' value='{}'/>", key, value);
}

ZipEntry bambu_settings(const std::string& content) {
  return {"Metadata/model_settings.config", "<config>" + content + "</config>"};
}

Model painted(const std::string& code) {
  return import(threemf_of(model_xml(object_xml(1, {"paint_color='" + code + "'"})), {bambu_filaments}));
}

TEST(SlicerProject, BambuPartsTakeTheirOwnFilamentOrTheirObjects) {
  std::string components, parts;
  // All share one mesh, as copies of a part do.
  for (const auto& [type, filament] : {std::pair("normal_part", 0),
                                       {"modifier_part", 1},
                                       {"normal_part", 3},
                                       {"negative_part", 1},
                                       {"support_blocker", 1},
                                       {"support_enforcer", 1}}) {
    components += "<component p:path='/3D/Objects/a.model' objectid='7'/>";
    parts += fmt::format("<part id='7' subtype='{}'>{}</part>", type, setting("extruder", filament));
  }
  const Model model =
      import(threemf_of(model_xml(group_xml(1, components)),
                        {{"3D/Objects/a.model", model_xml(object_xml(7), "")},
                         bambu_filaments,
                         bambu_settings("<object id='1'>" + setting("extruder", 2) + parts + "</object>")}));
  EXPECT_EQ(areas_by_color(model), (Areas{{"00FF00", 8}, {"0000FF", 8}}));
  EXPECT_THAT(warnings_of(model),
              HasSubstr("negative volume, without cutting it from its part: one of the two is not closed"));
}

TEST(SlicerProject, PaintCoversWholeTrianglesOrPiecesOfThem) {
  EXPECT_EQ(areas_by_color(painted("8")), (Areas{{"00FF00", 8}}));
  EXPECT_EQ(areas_by_color(painted("1C")), (Areas{{"FFFFFF", 8}}));
  EXPECT_EQ(areas_by_color(painted("0C801")), (Areas{{"FF0000", 8}}));  // Malformed: a digit is left over.
  EXPECT_EQ(areas_by_color(painted("0C82")), (Areas{{"FF0000", 8}}));   // Malformed: a piece is missing.
  EXPECT_EQ(areas_by_color(painted("00C82")), (Areas{{"00FF00", 4}, {"0000FF", 2}, {"FF0000", 2}}));
  EXPECT_EQ(areas_by_color(painted("000800033")), (Areas{{"00FF00", 0.5}, {"FF0000", 7.5}}));
  EXPECT_THAT(warnings_of(painted(std::string(9999, '1'))), HasSubstr("paint"));
}

TEST(SlicerProject, PaintedPiecesLieWhereTheSlicerCutThem) {
  // The first piece of each code is the green one, and so the first part.
  const auto green_piece = [](const std::string& code) {
    const auto corners = corners_of(painted(code));
    return std::vector<glm::dvec2>(corners.begin(), corners.begin() + 3);
  };
  using Point = glm::dvec2;
  EXPECT_THAT(green_piece("081"), ElementsAre(Point(2, 2), Point(0, 4), Point(0, 0)));
  EXPECT_THAT(green_piece("085"), ElementsAre(Point(0, 2), Point(0, 0), Point(4, 0)));
  EXPECT_THAT(green_piece("008A"), ElementsAre(Point(0, 0), Point(4, 0), Point(2, 2)));
  EXPECT_THAT(green_piece("00083"), ElementsAre(Point(2, 0), Point(2, 2), Point(0, 2)));
}

TEST(SlicerProject, DrawsOnePlate) {
  const auto plate = [](const std::string& name, int instance) {
    return fmt::format("<plate>{}<model_instance>{}{}</model_instance></plate>", setting("plater_name", name),
                       setting("object_id", 1), setting("instance_id", instance));
  };
  const std::string file = threemf_of(
      model_xml(object_xml(1), "<item objectid='1'/><item objectid='1' transform='1 0 0 0 1 0 0 0 1 300 0 0'/>"),
      {bambu_settings("<plate/>" + plate("Lid", 1) + plate("", 0))});
  const auto on = [&](std::optional<std::string> wanted) {
    return import(file, "", MemoryFolder(), {.plate = wanted});
  };
  EXPECT_THAT(on({}).plates, ElementsAre("Plate 1", "Lid", "Plate 3"));
  EXPECT_THAT(warnings_of(on({})), HasSubstr("drew plate 2 of 3"));
  for (const Model& model : {on({}), on("2"), on("lid")}) {
    EXPECT_EQ(area_of(model), 8);
    EXPECT_EQ(corners_of(model)[0].x, 300);
  }
  EXPECT_EQ(corners_of(on("3"))[0].x, 0);
  EXPECT_THAT([&] { on("1"); }, refused(ErrorCode::empty_model, "plate 1"));
  for (const char* wrong : {"0", "4", "1.5", "Base"}) {
    EXPECT_THAT([&] { on(wrong); }, refused(ErrorCode::invalid_option, "2 (\"Lid\")"));
  }
}

TEST(SlicerProject, PrusaVolumesAreRunsOfTriangles) {
  const auto volume = [](int first, int last, const std::string& content) {
    return fmt::format("<volume firstid='{}' lastid='{}'>{}</volume>", first, last, content);
  };
  const std::string settings = "<config><object id='1'>" + setting("extruder", 2) + volume(0, 1, "") +
                               volume(2, 2, setting("volume_type", "SupportBlocker")) +
                               volume(3, 3, setting("modifier", 1)) + volume(4, 99, setting("extruder", 1)) +
                               "</object></config>";
  const Model model = import(threemf_of(
      model_xml(object_xml(1, {"", "slic3rpe:mmu_segmentation='0C'", "slic3rpe:mmu_segmentation='0C'", "", "", ""})),
      {{"Metadata/Slic3r_PE_model.config", settings},
       {"Metadata/Slic3r_PE.config",
        "; extruder_colour = \"\";\"#00FF00\";\"\"\r\n; filament_colour = #FF0000;#111111;#0000FF\r\n"}}));
  EXPECT_EQ(areas_by_color(model), (Areas{{"00FF00", 8}, {"0000FF", 8}, {"FF0000", 16}}));
}

TEST(SlicerProject, CuraObjectsTakeTheirExtrudersMaterial) {
  const auto with = [](int id, const std::string& name, const std::string& value) {
    return object_xml(
        id, {""}, "",
        fmt::format("<metadatagroup><metadata name='cura:{}'>{}</metadata></metadatagroup>", name, value));
  };
  const Model model = import(threemf_of(
      model_xml(with(1, "extruder_nr", "1") + with(2, "anti_overhang_mesh", "True") + with(3, "infill_mesh", "False"),
                "<item objectid='1'/><item objectid='2'/><item objectid='3'/><item objectid='3'/>"),
      {{"Cura/a.extruder.cfg", "[metadata]\nposition = 1\n[containers]\n4 = pla_blue_printer_0.4\n"},
       {"Cura/b.extruder.cfg", "[metadata]\nposition = 0\n[containers]\n4 = pla_printer_0.4\n"},
       {"Cura/pla.xml.fdm_material", "<fdmmaterial><color_code>#ff0000</color_code></fdmmaterial>"},
       {"Cura/pla_blue.xml.fdm_material", "<fdmmaterial><color_code>#0000ff</color_code></fdmmaterial>"}}));
  EXPECT_EQ(areas_by_color(model), (Areas{{"0000FF", 8}, {"FF0000", 16}}));
}

TEST(SlicerProject, DamagedSettingsAreAWarning) {
  const Model model =
      import(threemf_of(model_xml(object_xml(1)), {bambu_settings("<object"), {bambu_filaments.name, "{"}}));
  EXPECT_EQ(areas_by_color(model), (Areas{{"none", 8}}));
  EXPECT_THAT(warnings_of(model), AllOf(HasSubstr("model_settings.config"), HasSubstr("project_settings.config")));
}

TEST(SlicerProject, ASlicedFileIsReadAsGcodeOnlyIfItHasNoMesh) {
  const ZipEntry gcode{"Metadata/plate_1.gcode", "G28\n"};
  EXPECT_THAT([&] { import(threemf_of(model_xml("", ""), {gcode})); },
              refused(ErrorCode::empty_model, "extrudes nothing"));
  EXPECT_EQ(area_of(import(threemf_of(model_xml(object_xml(1)), {gcode}))), 8);
  EXPECT_THAT([&] { import(threemf_of(model_xml("", ""))); }, refused(ErrorCode::empty_model));
}

}  // namespace
}  // namespace farframe::test
