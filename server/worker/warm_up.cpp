#include "renderer/geometry/shapes.h"
#include "server/worker/jobs.h"

namespace farframe {

void prove_device(Renderer& renderer) {
  constexpr int size = 32;
  Warnings warnings;
  Scene scene;
  scene.settings.output = {size, size};
  scene.root.parts = {{finish_mesh(make_shape(Shape::box), warnings), nullptr}};
  const Image image = renderer.draw(Shot(scene), warnings);
  // The processor steps in for a device that fails, so the picture alone would not show that.
  if (!warnings.list().empty()) throw Error(ErrorCode::unavailable, "{}", warnings.list()[0].detail);
  if (image.row(size / 2)[size / 2].a != 255 || image.row(0)[0].a != 0) {
    throw Error(ErrorCode::unavailable, "the device opens, but its test picture is wrong");
  }
}

}  // namespace farframe
