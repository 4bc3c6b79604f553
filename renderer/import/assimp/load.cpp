#include "renderer/import/assimp/load.h"

#include <assimp/BaseImporter.h>
#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>

#include "base/error.h"

namespace farframe::assimp {
namespace {

// None of our formats needs a second file for its geometry, and textures are found later, through Companions.
class OneFile : public Assimp::IOSystem {
 public:
  OneFile(std::string name, std::string_view bytes) : name_(std::move(name)), bytes_(bytes) {}

  bool Exists(const char* name) const override { return name == name_; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (!Exists(name)) return nullptr;
    return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  std::string name_;
  std::string_view bytes_;
};

void keep_one_importer(Assimp::Importer& importer, std::string_view ending) {
  const Assimp::BaseImporter* wanted = importer.GetImporter(std::string(ending).c_str());
  for (size_t i = importer.GetImporterCount(); i-- > 0;) {
    Assimp::BaseImporter* other = importer.GetImporter(i);
    if (other != wanted && importer.UnregisterLoader(other) == aiReturn_SUCCESS) delete other;
  }
}

// assimp's messages may quote any amount of the file.
std::string printable(std::string_view message) {
  std::string text(message.substr(0, 200));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c > '~'; }, ' ');
  return text;
}

}  // namespace

ScenePtr load_scene(std::string_view bytes, const Format& format) {
  const std::string name = fmt::format("model.{}", format.ending);
  const auto importer = std::make_shared<Assimp::Importer>();
  keep_one_importer(*importer, format.ending);
  importer->SetIOHandler(new OneFile(name, bytes));
  std::string cause;
  try {
    // No other post-processing: validation refuses files that can be drawn, and we triangulate for ourselves.
    const aiScene* scene = importer->ReadFile(name, format.projects_textures ? unsigned{aiProcess_GenUVCoords} : 0);
    if (scene && scene->mRootNode) return {importer, scene};
    cause = importer->GetErrorString();
  } catch (const std::exception& failure) {
    cause = failure.what();
  }
  throw Error(ErrorCode::invalid_model, "the {} file can't be read: {}", format.name, printable(cause));
}

}  // namespace farframe::assimp
