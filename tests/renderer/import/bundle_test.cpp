#include <random>

#include "tests/support/threemf.h"

namespace farframe::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// A triangle with this area, two units long in y.
std::string obj(double area) {
  return fmt::format("v 0 0 0\nv {} 0 0\nv 0 2 0\nf 1 2 3\n", area);
}

std::string stl(double area) {
  return fmt::format("solid\nfacet normal 0 0 1\nvertex 0 0 0\nvertex {} 0 0\nvertex 0 2 0\nendfacet\nendsolid\n",
                     area);
}

std::string form_of(const std::vector<std::pair<std::string, std::string>>& parts) {
  std::string body;
  for (const auto& [parameters, content] : parts) {
    body += fmt::format("--x1\r\nContent-Type: a/b\r\ncontent-disposition: form-data; {}\r\n\r\n{}\r\n", parameters,
                        content);
  }
  return body + "--x1--\r\n";
}

TEST(Bundle, RandomFilesComeBackFromZipsAndForms) {
  std::mt19937 random(1);
  std::vector<ZipEntry> entries;
  std::vector<std::pair<std::string, std::string>> parts;
  for (const size_t size : {0, 1, 2, 100, 70000, 300000}) {
    std::string content(size, '\0');
    for (char& c : content) c = "\r\n-x\0\xFF"[random() % 6];
    entries.push_back(
        {fmt::format("a b/{}.bin", size), content + "\r\n--x1b", static_cast<uint16_t>(random() % 2 * 8)});
    parts.emplace_back(fmt::format("name=\"f\"; filename=\"{}\"", entries.back().name), entries.back().content);
  }
  for (const std::string& file : {zip_of(entries), form_of(parts)}) {
    const auto bundle = open_bundle(Bytes(file));
    EXPECT_EQ(bundle->list().size(), entries.size());
    for (const ZipEntry& entry : entries) EXPECT_TRUE(bundle->open(entry.name)->view() == entry.content) << entry.name;
    EXPECT_FALSE(bundle->open("a b"));
  }
}

TEST(Bundle, ModelsAreNotBundles) {
  for (const std::string& file :
       {obj(1), threemf_of(model_xml(object_xml(1))), std::string("-- a comment\n\n"), std::string()}) {
    EXPECT_EQ(open_bundle(Bytes(file)), nullptr);
  }
}

TEST(Bundle, NamesBecomeRelativeUtf8Paths) {
  const auto zip =
      open_bundle(Bytes(zip_of({{"a\\b.txt"}, {"C:\\c.txt"}, {"/../../d.txt"}, {"e/"}, {"t\x81r.txt", "door"}})));
  EXPECT_THAT(zip->list(), ElementsAre("a/b.txt", "c.txt", "d.txt", "t\xC3\xBCr.txt"));
  EXPECT_EQ(zip->open("t\x81r.txt")->view(), "door");
  const auto form = open_bundle(Bytes(form_of({{R"(name="a;filename=z"; filename="C:\x\b;c.txt")", "1"},
                                               {"filename=cafe; filename*=utf-8''caf%C3%A9", "2"},
                                               {"name=scene", "3"},
                                               {R"(name="unused"; filename="")", ""}})));
  EXPECT_THAT(form->list(), ElementsAre("caf\xC3\xA9", "scene", "x/b;c.txt"));
}

TEST(Bundle, PassesOverHiddenFilesAndLesserCopies) {
  const Model model = import(zip_of({{"__MACOSX/x/a.obj", obj(9)},
                                     {"x/._a.obj", "junk"},
                                     {".git/b.obj", obj(9)},
                                     {"x/A.STL", stl(2)},
                                     {"x/obj/a.obj", obj(3)},
                                     {"x/readme.txt", "hello"}}));
  EXPECT_EQ(model.format, "obj");
  EXPECT_EQ(area_of(model), 3);
  EXPECT_EQ(warnings_of(model), "");
}

TEST(Bundle, ALesserCopyStandsInForADamagedOne) {
  const Model model = import(zip_of({{"a.stl", stl(2)}, {"a.obj", "v 1 x\n"}}));
  EXPECT_EQ(area_of(model), 2);
  EXPECT_THAT(warnings_of(model), HasSubstr("a.obj"));
}

TEST(Bundle, AModelAboveAllOthersIsTheMainOne) {
  const Model model = import(zip_of({{"x/whole.obj", obj(3)}, {"x/parts/a.obj", obj(1)}}));
  EXPECT_EQ(area_of(model), 3);
  EXPECT_THAT(warnings_of(model), HasSubstr("left out 1 more"));
  EXPECT_EQ(area_of(import(zip_of({{"a/model.obj", obj(3)}, {"b/c/model.obj", obj(1)}}))), 4);
}

TEST(Bundle, SeveralModelsStandUprightSideBySide) {
  const Model model =
      import(zip_of({{"a.obj", obj(1)},
                     {"b.stl", stl(2)},
                     {"c.obj", obj(4)},
                     {"d.stl", "<html>"},
                     {"e.3mf", threemf_of(model_xml(object_xml(1), "<item objectid='1'/>", "unit='centimeter'"))}}));
  EXPECT_NEAR(area_of(model), 807, 1e-9);
  EXPECT_EQ(model.up, Axis::y);
  EXPECT_THAT(warnings_of(model), HasSubstr("\"d.stl\": this is a web page"));
  std::vector<Box<double>> boxes;
  for (const NodePtr& child : model.root->children) {
    const Box<double> box = bounds_of(flatten(*child));
    EXPECT_NEAR(box.min.y, 0, 1e-9);
    EXPECT_NEAR(box.max.y, child->name.ends_with("obj") ? 2 : 0, 1e-9);
    for (const Box<double>& other : boxes) EXPECT_TRUE(box.min.x > other.max.x || box.min.z > other.max.z);
    boxes.push_back(box);
  }
}

TEST(Bundle, ModelsThatShareAnUpAxisKeepIt) {
  const Model model = import(zip_of({{"a.stl", stl(1)}, {"b.stl", stl(2)}}));
  EXPECT_EQ(model.up, Axis::z);
  EXPECT_NEAR(bounds_of(flatten(*model.root)).size().z, 0, 1e-9);
}

TEST(Bundle, EntryPicksOneModel) {
  const std::string zip = zip_of({{"x/a.obj", obj(1)}, {"x/a.stl", stl(2)}, {"x/b.obj", obj(4)}});
  const auto pick = [&](const char* entry) { return area_of(import(zip, "", MemoryFolder(), {.entry = entry})); };
  EXPECT_EQ(pick("x\\a.stl"), 2);
  EXPECT_EQ(pick("B.obj"), 4);
  EXPECT_EQ(pick("1"), 1);
  EXPECT_THAT([&] { pick("c.obj"); }, refused(ErrorCode::invalid_option, "x/b.obj"));
}

TEST(Bundle, AFormMayHoldAZipOrAFileWithAnyName) {
  for (const std::string& file : {obj(8), zip_of({{"a.obj", obj(8)}}), threemf_of(model_xml(object_xml(1)))}) {
    EXPECT_EQ(area_of(import(form_of({{"name=size", "256"}, {"name=f; filename=upload", file}}))), 8);
  }
}

TEST(Bundle, SaysWhatIsWrong) {
  using enum ErrorCode;
  const auto expect = [](const std::string& file, ErrorCode code, const char* part) {
    EXPECT_THAT([&] { import(file); }, refused(code, part));
  };
  const std::string good = zip_of({{"a.obj", obj(1), 0}});
  expect(zip_of({}), empty_model, "no files");
  expect(zip_of({{"x/a.obj", "v 0 0 0\nv 1 oops 0\n"}}), invalid_model, "in \"x/a.obj\": line 2");
  expect(zip_of({{"a.obj", obj(1), 8, 1}}), invalid_model, "\"a.obj\" is encrypted");
  expect(zip_of({{"a.obj", obj(1), 9}}), invalid_model, "method 9");
  expect(zip_of({{"a.obj", obj(1), 8, 0, 5}}), invalid_model, "\"a.obj\" is damaged");
  expect(zip_of({{"a.obj", obj(1), 8, 0, 500}}), invalid_model, "\"a.obj\" is damaged");
  expect(std::string(good).replace(good.find("v 1"), 3, "v 2"), invalid_model, "\"a.obj\" is damaged");
  expect(good.substr(0, good.size() - 30), invalid_model, "cut short");
  expect(zip_of({{"a.obj", obj(1)}, {"b.obj", obj(1), 8, 0, 1 << 30}}), limit_exceeded, "unpacks to more than");
  expect(zip_of({{"inner.zip", good}, {"a.png", "x"}}), unknown_format, "\"inner.zip\": an archive inside an archive");
  expect(zip_of({{"a.usdc", "PXR-USDC"}, {"0/a.png", "x"}}), unknown_format, "USDZ");
  expect(zip_of({{"a.txt", "x"}, {"b.txt", "y"}}), unknown_format, "none of the upload's 2 files");
  expect(form_of({{"filename=a.obj", obj(1)}}).substr(0, 90), invalid_model, "cut short");
}

TEST(Bundle, ReadsGzippedModels) {
  const std::string text = std::string(600000, '\n') + obj(3);
  EXPECT_EQ(area_of(import(gzip_of(text))), 3);
  EXPECT_EQ(area_of(import(gzip_of(text.substr(0, 600010)) + gzip_of(text.substr(600010)))), 3);
  EXPECT_EQ(area_of(import(zip_of({{"a.obj.gz", gzip_of(text)}, {"b.obj", obj(1)}}))), 4);
  EXPECT_THAT([&] { import(gzip_of(gzip_of(text))); }, refused(ErrorCode::unknown_format, "inside an archive"));
  const std::string small = gzip_of(obj(1));
  for (size_t size = 3; size < small.size(); ++size) {
    EXPECT_THAT([&] { import(small.substr(0, size)); }, refused(ErrorCode::invalid_model, "cut short")) << size;
  }
}

TEST(Bundle, EveryTruncationIsHandled) {
  expect_every_truncation_is_handled(zip_of({{"a.obj", obj(1)}, {"b.stl", stl(1), 0}}));
  expect_every_truncation_is_handled(form_of({{"filename=\"a.obj\"", obj(1)}, {"filename*=utf-8''b.stl", stl(1)}}));
}

}  // namespace
}  // namespace farframe::test
