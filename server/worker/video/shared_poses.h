#pragma once

#include <map>

#include "renderer/scene/model.h"

namespace farframe {

// A model is read afresh for each moment of an animation, and for each variant. This gives the new reading the meshes
// and images of the last one wherever they are equal, so that all that a renderer has made of them is used again.
class SharedPoses {
 public:
  using ModelPtr = std::shared_ptr<const Model>;

  // `source` stands for the file. The last reading of it counts only while something else keeps it.
  ModelPtr share(const std::string& source, ModelOptions options, ModelPtr fresh);
  // Notes a reading that did not pass through here.
  void note(const std::string& source, ModelOptions options, const ModelPtr& model);

 private:
  struct Reading {
    ModelOptions options;  // Without those that pose it.
    std::weak_ptr<const Model> model;
  };

  std::map<std::string, Reading> latest_;
};

}  // namespace farframe
