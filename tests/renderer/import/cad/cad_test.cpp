#include "renderer/import/cad/document.h"
#include "renderer/import/cad/step/assembly.h"
#include "tests/support/models.h"

namespace farframe::test {
namespace {

using ::testing::HasSubstr;

std::string step_file(const std::string& entities) {
  return "ISO-10303-21;HEADER;FILE_NAME('a;b');ENDSEC;DATA;" + entities + "ENDSEC;END-ISO-10303-21;";
}

// A square of side 2 as a strip, in centimetres, which is mapped twice.
const std::string two_squares = step_file(R"(
#1=(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.CENTI.,.METRE.));
#2=(GLOBAL_UNIT_ASSIGNED_CONTEXT((#1))REPRESENTATION_CONTEXT('',''));
#3=COORDINATES_LIST('',4,((0.,0.,0.),(2.,0.,0.),(0.,2.,0.),(2.,2.,0.)));
#4=COMPLEX_TRIANGULATED_FACE('',#3,4,((0.,0.,1.)),$,(),((1,2,3,4)),());
#5=TESSELLATED_SHAPE_REPRESENTATION('square',(#4),#2);
#6=AXIS2_PLACEMENT_3D('',#7,$,$);#7=CARTESIAN_POINT('',(0.,0.,0.));
#8=AXIS2_PLACEMENT_3D('',#9,$,$);#9=CARTESIAN_POINT('',(0.,0.,+5.E0));
#10=REPRESENTATION_MAP(#6,#5);#11=MAPPED_ITEM('',#10,#6);#12=MAPPED_ITEM('',#10,#8);
#13=SHAPE_REPRESENTATION('',(#11,#12),#2);
#14=PRODUCT('pair','pair','',());#15=PRODUCT_DEFINITION_FORMATION('','',#14);#16=PRODUCT_DEFINITION('','',#15,$);
#17=PRODUCT_DEFINITION_SHAPE('','',#16);#18=SHAPE_DEFINITION_REPRESENTATION(#17,#13);
#19=DRAUGHTING_PRE_DEFINED_COLOUR('green');#20=SURFACE_STYLE_TRANSPARENT(0.25);
#21=SURFACE_STYLE_RENDERING_WITH_PROPERTIES(.NORMAL_SHADING.,#19,(#20));#22=SURFACE_SIDE_STYLE('',(#21));
#23=SURFACE_STYLE_USAGE(.BOTH.,#22);#24=PRESENTATION_STYLE_ASSIGNMENT((#23));#25=STYLED_ITEM('',(#24),#4);)");

Model import_document(const cad::Document& document) {
  Folder none;
  return import_model(Bytes(two_squares), "", {}, none, [&](const CadRequest&) { return Bytes(encode(document)); });
}

TEST(Step, InstancesShareOneMesh) {
  const Model model = import(two_squares);
  const std::vector<Instance> instances = flatten(*model.root);
  ASSERT_EQ(instances.size(), 2u);
  EXPECT_EQ(instances[0].part->mesh, instances[1].part->mesh);
  EXPECT_EQ(instances[0].part->material->color, Color(0, 1, 0, 0.75));
  EXPECT_EQ(bounds_of(instances).max, glm::dvec3(20, 20, 50));
  const std::vector<glm::dvec3> corners = corners_of(model);
  for (size_t i = 0; i < corners.size(); i += 3)
    EXPECT_EQ(cross(corners[i + 1] - corners[i], corners[i + 2] - corners[i]), glm::dvec3(0, 0, 400));
}

TEST(Step, AnEntityThatCannotBeReadCostsOnlyItself) {
  const step::ExchangeFile file(step_file("#3=A('it's', 'x'';y');#2=B(1 2,';');#1=C(" + std::string(99, '(') + ";"));
  ASSERT_EQ(file.size(), 1u);
  EXPECT_EQ(file[0][0].text(), "it's");
  EXPECT_EQ(file[0][1].text(), "x';y");
  EXPECT_FALSE(file[0][2]);
  ASSERT_EQ(file.warnings.list().size(), 2u);
  EXPECT_THAT(file.warnings.list()[0].detail, HasSubstr("#2"));
}

TEST(Step, AnAssemblyMayNotContainItself) {
  std::string file = two_squares;
  file.replace(file.find("(#4),#2"), 4, "(#11)");
  EXPECT_THAT([&] { import(file); }, refused(ErrorCode::limit_exceeded, "contains itself"));
}

TEST(Step, EveryTruncationIsHandled) {
  expect_every_truncation_is_handled(two_squares);
  EXPECT_THAT([&] { import(two_squares.substr(0, 600)); }, refused(ErrorCode::invalid_model, "cut short"));
}

TEST(CadDocument, AConverterIsNotTrusted) {
  const Mesh triangle{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .indices = {0, 1, 2}, .edges = {0, 1}};
  const cad::Document good{{{.uses = {{1}}}, {.patches = {{triangle}}}}};
  EXPECT_DOUBLE_EQ(area_of(import_document(good)), 0.5);
  const auto with = [&](const auto& change) {
    cad::Document changed = good;
    change(changed.definitions[1]);
    return [=] { import_document(changed); };
  };
  EXPECT_THAT(with([](cad::Definition& part) { part.uses = {{2}}; }), refused(ErrorCode::invalid_model));
  EXPECT_THAT(with([](cad::Definition& part) { part.uses = {{0}}; }), refused(ErrorCode::limit_exceeded));
  EXPECT_THAT(with([](cad::Definition& part) { part.patches[0].mesh.indices[2] = 3; }),
              refused(ErrorCode::invalid_model));
  EXPECT_THAT(with([](cad::Definition& part) { part.patches[0].mesh.edges[1] = 3; }),
              refused(ErrorCode::invalid_model));
  const std::string bytes = encode(good);
  keep_seed(bytes, {});
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_THROW(cad::decode(bytes.substr(0, size)), Error);
}

}  // namespace
}  // namespace farframe::test
