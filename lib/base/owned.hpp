#pragma once

#include <memory>

namespace agelens {

template <auto kFree>
struct Freer {
  template <class Object>
  void operator()(Object* object) const {
    kFree(object);
  }
};
/// Owns a C object that `kFree` releases.
template <class Object, auto kFree>
using Owned = std::unique_ptr<Object, Freer<kFree>>;

}  // namespace agelens
