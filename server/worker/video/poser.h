#pragma once

#include "protocol/scene/scene_reader.h"
#include "server/worker/job_sources.h"
#include "server/worker/video/shared_poses.h"

namespace farframe {

// Reads a job's model or scene at one moment of its animation after another.
class Poser : Sources {
 public:
  // `subject` is what the sources have read from the job's input.
  Poser(JobSources& sources, JobSources::Subject subject, OptionValues options);

  Scene scene_at(double second);
  // The length of the longest animation that the last scene plays.
  double seconds() const { return seconds_; }

 private:
  std::shared_ptr<const Model> model(std::string_view source, const ModelOptions& options) override;
  std::shared_ptr<const EncodedImage> image(std::string_view source, const std::string& pointer) override;
  std::shared_ptr<const Model> take(const std::string& source, const ModelOptions& options,
                                    std::shared_ptr<const Model> model);

  JobSources& sources_;
  JobSources::Subject subject_;
  OptionValues options_;
  SceneReader reader_{*this};
  SharedPoses shared_;
  // By what was read. Those of the moment before are kept to share from.
  std::map<std::shared_ptr<const Model>, std::shared_ptr<const Model>> poses_, last_poses_;
  double seconds_ = 0;
};

}  // namespace farframe
