#include "renderer/brep/shape_files.h"

#include <BRepTools.hxx>
#include <BRep_Builder.hxx>
#include <BinTools.hxx>
#include <IGESBasic_SubfigureDef.hxx>
#include <IGESControl_Reader.hxx>
#include <IGESData_IGESModel.hxx>
#include <IGESGraph_Color.hxx>
#include <OSD_OpenFile.hxx>
#include <TCollection_HAsciiString.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <cstdio>
#include <sstream>

#include "base/scoped_value.h"
#include "base/text.h"

namespace farframe::brep {
namespace {

constexpr std::string_view iges_name = "model.igs";
std::string_view iges_in_hand;

std::optional<Color> color_of(const IGESData_IGESEntity& entity) {
  constexpr std::string_view numbered[] = {"", "black", "red", "lime", "blue", "yellow", "magenta", "cyan", "white"};
  if (const auto defined = Handle(IGESGraph_Color)::DownCast(entity.Color())) {
    glm::dvec4 percent(100);
    defined->RGBIntensity(percent.r, percent.g, percent.b);
    return from_srgb(clamp(percent / 100., 0., 1.));
  }
  const auto number = static_cast<size_t>(entity.RankColor());
  return parse_color(number < std::size(numbered) ? numbered[number] : "");
}

std::string name_of(const Handle(IGESData_IGESEntity) & entity) {
  const auto figure = Handle(IGESBasic_SubfigureDef)::DownCast(entity);
  const Handle(TCollection_HAsciiString) name = figure              ? figure->Name()
                                                : entity->HasName() ? entity->NameValue()
                                                                    : nullptr;
  return name ? std::string(trim(name->ToCString())) : "";
}

// Open CASCADE knows a BREP's first line only if nothing follows it. It counts on the blank lines too.
std::string with_clean_lines(std::string_view text) {
  std::string clean;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) == "\r\n") continue;
    const bool is_line_end = text[i] == '\r' || text[i] == '\n';
    while (is_line_end && (clean.ends_with(' ') || clean.ends_with('\t'))) clean.pop_back();
    clean += is_line_end ? '\n' : text[i];
  }
  return clean;
}

// A face, a trimmed surface or a bounded surface.
bool is_face(const IGESData_IGESEntity& entity) {
  return entity.TypeNumber() == 510 || entity.TypeNumber() == 144 || entity.TypeNumber() == 143;
}

}  // namespace

TopoDS_Shape read_brep_file(std::string_view bytes) {
  const bool is_binary = trim(bytes.substr(0, 64)).starts_with("Open CASCADE");
  std::istringstream stream(
      (is_binary ? std::string(bytes) : with_clean_lines(decode_text(Bytes(bytes, nullptr)).view())) + "\n");
  // Its readers would go on for ever past the end.
  stream.exceptions(std::ios::failbit | std::ios::eofbit);
  TopoDS_Shape shape;
  try {
    if (is_binary) {
      BinTools::Read(shape, stream);
    } else {
      BRepTools::Read(shape, stream, BRep_Builder());
    }
  } catch (const std::ios::failure&) {
    throw Error(ErrorCode::invalid_model, "the BREP data is damaged or cut short");
  }
  return shape;
}

std::pair<TopoDS_Shape, Labels> read_iges_file(std::string_view text, Warnings& warnings) {
  const ScopedValue<std::string_view> in_hand(iges_in_hand, text);
  IGESControl_Reader reader;
  reader.SetReadVisible(true);
  if (reader.ReadFile(iges_name.data()) != IFSelect_RetDone)
    throw Error(ErrorCode::invalid_model, "the IGES file is damaged: its sections can't be read");
  reader.TransferRoots();
  const Handle(Transfer_TransientProcess) process = reader.WS()->TransferReader()->TransientProcess();
  const Handle(IGESData_IGESModel) model = reader.IGESModel();
  Labels labels;
  for (int i = 1; process && i <= model->NbEntities(); ++i) {
    const Handle(IGESData_IGESEntity) entity = model->Entity(i);
    const Handle(Transfer_Binder) result = process->Find(entity);
    const TopoDS_Shape shape = result ? TransferBRep::ShapeResult(result) : TopoDS_Shape();
    if (result && shape.IsNull() && is_face(*entity))
      warnings.add("missing_face", "left out the face D{}: its geometry is not valid", model->DNum(entity));
    if (shape.IsNull()) continue;
    Label& label = labels[shape.TShape().get()];
    if (label.name.empty() || entity->IsKind(STANDARD_TYPE(IGESBasic_SubfigureDef))) label.name = name_of(entity);
    if (const std::optional<Color> color = color_of(*entity); color && (!label.color || is_face(*entity)))
      label.color = color;
  }
  return {reader.OneShape(), std::move(labels)};
}

}  // namespace farframe::brep

// The IGES reader takes only a path, and the sandbox lets none be opened. The loader takes the program's function
// before the library's, and this one knows only the file in hand.
FILE* OSD_OpenFile(const char* theName, const char* /*theMode*/) {  // NOLINT(readability-identifier-naming)
  using namespace farframe::brep;
  return theName == iges_name ? fmemopen(const_cast<char*>(iges_in_hand.data()), iges_in_hand.size(), "r") : nullptr;
}
