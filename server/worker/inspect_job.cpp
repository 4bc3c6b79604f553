#include "base/text.h"
#include "protocol/facts.h"
#include "protocol/problem.h"
#include "protocol/scene/picture_set.h"
#include "renderer/image/decode.h"
#include "renderer/image/panorama.h"
#include "server/worker/jobs.h"

namespace farframe {
namespace {

struct Findings {
  std::string kind, format;
  Json::Object facts;
  Warnings warnings;
};

// An OBJ's comment could start the same way.
bool is_radiance(std::string_view file) {
  return file.starts_with("#?") &&
         (file.starts_with("#?RADIANCE") || file.substr(0, 4096).find("\nFORMAT=") != std::string_view::npos);
}

ImageHeader read_through(std::string_view file) {
  const ImageHeader header = require_image_header(file);
  decode_rows(file, header, true, [](const Pixel* /*row*/) {});
  return header;
}

// Only decoding all of it shows that it is whole.
template <class Decode>
Findings inspect_pixels(std::string kind, std::string_view format, std::string_view file, const Decode& decode) {
  try {
    const auto pixels = decode(file);
    return {std::move(kind), std::string(format), {{"width", pixels.width}, {"height", pixels.height}}};
  } catch (const Error& error) {
    throw Error(error.code(), "the image can't be used: {}", error.what());
  }
}

Findings inspect_scene(const Json& document, const OptionValues& options, JobSources& sources) {
  Findings found{"scene", looks_like_json(decode_text(sources.input()).view()) ? "json" : "bundle"};
  SceneReader reader(sources);
  const Scene scene = reader.read(document, options, found.warnings);
  found.facts = geometry_facts(scene.root);
  if (scene.settings.model.with_measures) add_measures(scene.root, found.facts);
  if (const size_t views = PictureSet({}, document).views().size()) found.facts.emplace_back("views", views);
  return found;
}

Findings inspect_model(const Model& model, const message::Job& job) {
  Findings found{"model", model.format, model_facts(model), model.warnings};
  if (job.kind == message::Job::Kind::parts) {
    add_parts(*model.root, found.facts);
  } else if (with_options({}, job.options).model.with_measures) {
    add_measures(*model.root, found.facts);
  }
  return found;
}

Findings inspect(const message::Job& job, JobSources& sources) {
  const std::string_view file = sources.input().view();
  if (is_radiance(file)) return inspect_pixels("environment", "hdr", file, decode_panorama);
  const auto header = read_image_header(file);
  if (header && header->format == "exr") return inspect_pixels("environment", "exr", file, decode_panorama);
  if (header && header->format != "image") return inspect_pixels("image", header->format, file, read_through);
  try {
    const auto [model, scene] = sources.read_input();
    return scene ? inspect_scene(*scene, job.options, sources) : inspect_model(*model, job);
  } catch (const Error& error) {
    // A TGA has no signature, so the rarer images are only believed of what is no model.
    if (!header || error.pointer() || error.code() == ErrorCode::limit_exceeded) throw;
    return inspect_pixels("image", header->format, file, read_through);
  }
}

}  // namespace

void run_inspect_job(const message::Job& job, JobSources& sources, Channel& parent) {
  const Findings found = inspect(job, sources);
  if (!job.options.empty() && found.kind != "model" && found.kind != "scene")
    throw Error(ErrorCode::invalid_option, "{}: this option has no meaning for an image", job.options.begin()->first);
  Json::Object facts{
      {"kind", found.kind}, {"format", found.format}, {"name", job.input_path}, {"size", job.input_size}};
  facts.insert(facts.end(), found.facts.begin(), found.facts.end());
  // They can name the uploader's files, and a guest may read a stored model's parts.
  if (job.kind != message::Job::Kind::parts || job.asset.empty())
    facts.emplace_back("warnings", to_json(found.warnings));
  parent.send(message::Done{"application/json", found.warnings}, seal_bytes(Json(std::move(facts)).dump()).get());
}

}  // namespace farframe
