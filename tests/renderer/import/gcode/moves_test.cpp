#include <numbers>

#include "tests/renderer/import/gcode/prints.h"

namespace farframe::test {
namespace {

using std::numbers::pi;

double length_of(const Model& model) {
  const Corners corners = corners_of(model);
  double length = 0;
  for (size_t i = 0; i < corners.size(); i += 2) length += distance(corners[i], corners[i + 1]);
  return length;
}

std::vector<double> last_bead(const std::string& text) {
  const glm::vec2 bead = first_mesh(import(text)).beads.back();
  return {bead.x, bead.y};
}

// Of a rectangle with round ends.
double width_for(double area, double height) {
  return (area - pi / 4 * height * height) / height + height;
}

TEST(Gcode, IsInMillimetresWithZUpAndBoundedByItsBeads) {
  const Model model = import(gcode_start + ";WIDTH:0.5\n" + tube_at(20, 30));
  EXPECT_EQ(model.format, "gcode");
  EXPECT_EQ(model.unit, "millimeter");
  EXPECT_EQ(model.up, Axis::z);
  EXPECT_EQ(model.layers, 3u);
  const Box<double> box = bounds_of(flatten(*model.root));
  EXPECT_EQ(box.min, glm::dvec3(19.75, 29.75, 0));
  EXPECT_EQ(box.max, glm::dvec3(30.25, 40.25, 0.75));
}

TEST(Gcode, EverySpellingOfAMoveGivesTheSameLine) {
  for (const std::string moves : {
           "G0 X1 Y2 Z.5\nG1 X11.5 Y2 E1\n",
           "G0 X1 Y2 Z.5\r\nG1 X11.5 Y2.0 E.98765\r\n",
           "G0 X1 Y2 Z.5\nG1 X0011.50 Y2. E0.9876543\n",
           "G0 X1 Y2 Z.5\r\nG1 X11.5 E1",
           "G0 X1 Y2 Z.5\rG1 X11.5 E1\r",
           "g0 x1 y2 z0,5\n\tg1\tx11,5  e1 ; X99\n",
           "G00X1Y2Z.5\nG01X+11.500000000000F900E1\n",
           "N7 G0 X1 Y2 Z.5*71\nN8 G1 X11.5 (Y99) E1*13\n",
           "G1 X1 Y2 Z.5\nX11.5 A1\n",
           "G0 X1 Y2 Z.5\nM117 G1 X50 E9\nSET_FAN X=3\nG1 X11.5 Y{depth} E1\n",
           "G91 G0 X1 Y2 Z.5\nG1 X10.5 E1\n",
           "G20\nG0 X.03937 Y.07874 Z.019685\nG1 X.452756 E.04\n",
           "G0 X1 Y2 Z.5\nG92 X0 Y50\nG1 X10.5 Y50 E1\n",
           "G0 X40 Y2 Z.5\nG28 X\nG91\nG0 X1\nG1 X10.5 E1\n",
           "M82\nG92 E70000\nG0 X1 Y2 Z.5 E70000\nG1 X11.5 E70000.001\nG1 X20 E70000.001\n",
           "G1 E-2\nG1 X1 Y2 Z.5 E2\nG1 X11.5 E1\nG1 X5 Y9 E-.5\n",
           "G10\nG0 X1 Y2 Z.5\nG11\nG90\nG1 E5\nG1 X11.5 E1\n",
       }) {
    EXPECT_THAT(path_box(import(gcode_start + moves)), is_near({1, 2, 0.5, 11.5, 2, 0.5})) << moves;
  }
}

TEST(Gcode, ExtrusionThatAMacroMadeRelativeIsKnownByItsValues) {
  EXPECT_EQ(length_of(import("PRINT_START\n" + tube_at(0, 0))), 120);
  EXPECT_EQ(length_of(import("PRINT_START\nG0 Z.2\nG1 X10 E1\nG1 Y10 E2\nG1 X0 E3\nG1 Y0 E4\nG1 X2 E3.5\n")), 40);
}

TEST(Gcode, ArcsGoTheRightWayRound) {
  struct Case {
    const char* arc;
    double turns;
    std::vector<double> box;
  };
  for (const auto& [arc, turns, box] : std::initializer_list<Case>{
           {"G3 X0 Y10 I-10 J0", 0.25, {0, 0, 1, 10, 10, 1}},
           {"G2 X0 Y10 I-10", 0.75, {-10, -10, 1, 10, 10, 1}},
           {"G3 X0 Y10 R10", 0.25, {0, 0, 1, 10, 10, 1}},
           {"G2 X0 Y-10 R10", 0.25, {0, -10, 1, 10, 0, 1}},
           {"G2 X0 Y10 R-10", 0.75, {-10, -10, 1, 10, 10, 1}},
           {"G2 X-10 R9.99", 0.5, {-10, -10, 1, 10, 0, 1}},
           {"G2 I-10", 1, {-10, -10, 1, 10, 10, 1}},
           {"G3 I-10 Z1.6 P3", 3, {-10, -10, 1, 10, 10, 1.6}},
       }) {
    const Model model = import(gcode_start + "G0 X10 Y0 Z1\n" + arc + " E2\n");
    EXPECT_THAT(path_box(model), is_near(box, 0.011)) << arc;
    EXPECT_NEAR(length_of(model) / (20 * pi), turns, 0.002) << arc;
  }
}

TEST(Gcode, ABeadHasTheVolumeThatWasFed) {
  const double thin = pi / 4 * 1.75 * 1.75, thick = pi / 4 * 2.85 * 2.85;
  const auto tube = [](const char* fed) { return replaced(tube_at(0, 0), "E.4", fed); };
  const auto fed_by = [](double volume) { return is_near({width_for(volume / 10, 0.25), 0.25}); };
  EXPECT_THAT(last_bead(gcode_start + tube("E.4")), fed_by(0.4 * thin));
  EXPECT_THAT(last_bead(gcode_start + tube("E.4") + "; filament_diameter = 2.85,2.85\n"), fed_by(0.4 * thick));
  EXPECT_THAT(last_bead(gcode_start + tube("E.15")), fed_by(0.15 * thick));
  EXPECT_THAT(last_bead(gcode_start + "M200 D1.75\n" + tube("E1.1")), fed_by(1.1));
  EXPECT_THAT(last_bead(gcode_start + "M200 D1.75\nM200 D0\n" + tube("E.4")), fed_by(0.4 * thin));
  EXPECT_THAT(last_bead(";FLAVOR:UltiGCode\nM83\n" + tube("E1.1")), fed_by(1.1));
}

TEST(Gcode, ACommentOverrulesABeadsSize) {
  for (const char* size :
       {";WIDTH:0.6\n;HEIGHT:0.3\n", "; LINE_WIDTH: 0,6\n; LAYER_HEIGHT: 0,3\n", "; tool H0.3 W0.6\n"})
    EXPECT_THAT(last_bead(gcode_start + size + tube_at(0, 0)), is_near({0.6, 0.3})) << size;
}

TEST(Gcode, ALayersHeightIsItsRiseWhateverTheNozzleDoesBetween) {
  const std::string two = gcode_start + square_at(0, 0, 0.3) + "G0 Z5\n" + square_at(0, 0, 0.45);
  EXPECT_NEAR(last_bead(two)[1], 0.15, 1e-5);
  EXPECT_NEAR(last_bead(two + square_at(30, 0, 0.3))[1], 0.3, 1e-5);
}

TEST(Gcode, EachTurnOfASpiralIsALayer) {
  std::string text = gcode_start + ";HEIGHT:0.2\nG0 X10 Y0 Z.2\n";
  for (int step = 1; step <= 20 * 50; ++step) {
    const double angle = 2 * pi * step / 50;
    text += fmt::format("G1 X{:.3f} Y{:.3f} Z{:.3f} E.04\n", 10 * cos(angle), 10 * sin(angle), 0.2 + 0.004 * step);
  }
  EXPECT_EQ(import(text).layers, 20u);
  EXPECT_NEAR(path_box(import(text, "", MemoryFolder(), {.layer = 5}))[5], 1.2, 1e-4);
}

TEST(Gcode, TheLayerOptionCutsAllObjectsAtOneHeight) {
  const std::string text = gcode_start + ";MESH:a\n" + tube_at(0, 0, 6) + ";MESH:b\n" + tube_at(20, 0, 4);
  for (const auto& [layer, top] : {std::pair(1, 0.25), {3, 0.75}, {6, 1.5}, {99, 1.5}}) {
    const Model model = import(text, "", MemoryFolder(), {.layer = layer});
    EXPECT_EQ(model.layers, 6u);
    EXPECT_THAT(path_box(model), is_near({0, 0, 0.25, 30, 10, top}));
    EXPECT_NEAR(length_of(model), 40 * (std::min(layer, 6) + std::min(layer, 4)), 1e-3);
  }
}

TEST(Gcode, ModesCarryAcrossThePiecesOfALongFile) {
  constexpr int laps = 2500;
  std::string text = gcode_start + "G91\n";
  const std::string remark = ";" + std::string(2000, '-') + "\n";
  for (int lap = 0; lap < laps; ++lap)
    text += "G0 Z.25\nG1 X10 E.4\nG1 Y10 E.4\n" + remark + "G1 X-10 E.4\nG1 Y-10 E.4\n";
  const Model model = import(text);
  EXPECT_EQ(model.layers, size_t{laps});
  EXPECT_EQ(length_of(model), 40 * laps);
  EXPECT_THAT(path_box(model), is_near({0, 0, 0.25, 10, 10, 0.25 * laps}));
}

TEST(Gcode, IsKnownBehindLongCommentsAndMacros) {
  const std::string thumbnail = "; thumbnail begin\n; " + std::string(9000, 'A') + "\n";
  EXPECT_EQ(import(thumbnail + "print_start BED=60\n" + gcode_start + tube_at(0, 0)).layers, 3u);
}

TEST(Gcode, RefusesWhatPrintsNothingOrIsPastALimit) {
  const auto after_start = [](const std::string& text) { return [text] { import(gcode_start + text, "a.gcode"); }; };
  EXPECT_THAT(after_start("G1 X10 Y10\nG1 E5\nG1 X0 E-1\nG1 Z4 E9\n"),
              refused(ErrorCode::empty_model, "extrudes nothing"));
  EXPECT_THAT(after_start("G1 X1234567890123456789012345678901234567890123 E1\n"),
              refused(ErrorCode::limit_exceeded, "from the origin"));
  std::string arcs, objects;
  for (int i = 0; i < 30; ++i) arcs += "G2 I900 P255 E1\n";
  EXPECT_THAT(after_start(arcs), refused(ErrorCode::limit_exceeded, "lines"));
  for (int i = 0; i <= 10'000; ++i) objects += fmt::format("M486 S{}\n", i);
  EXPECT_THAT(after_start(objects), refused(ErrorCode::limit_exceeded, "10000 objects"));
}

TEST(Gcode, SurvivesEveryTruncation) {
  expect_every_truncation_is_handled(
      ";FLAVOR:Marlin\nM83\nM200 D1\nM486 S0 A\"a\"\n;TYPE:FILL\n; tool H.2 W.4\n;COLOR_CHANGE,T0,#ff0000\nT1\n"
      "N1 G1 X1.25 (a) Y-2 Z.2 E1*3\nG2 X3 R-4 E1 ; brim\n; 'Loop Path', 1 [feed mm/s]\nG3 I1 J1 P2 E1\nG92\nG28 X\n",
      "a.gcode");
}

}  // namespace
}  // namespace farframe::test
