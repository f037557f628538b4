#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "agelens/agelens.h"
#include "record/record.hpp"

namespace agelens {

/// What every AgelensRecord really is: a FrameRecord, and C structs that point into it. Its
/// functions are virtual so that each of the two libraries handles the records that it made.
class OwnedRecord : public AgelensRecord {
 public:
  explicit OwnedRecord(FrameRecord record);
  virtual ~OwnedRecord() = default;
  OwnedRecord(const OwnedRecord&) = delete;
  OwnedRecord& operator=(const OwnedRecord&) = delete;

  [[nodiscard]] virtual const char* json() const;

 private:
  struct FaceView {
    AgelensFace face;
    AgelensAge age;
    std::vector<const char*> zones;
  };
  static void show(const Face& face, FaceView& view);

  const FrameRecord record_;
  std::vector<FaceView> views_;
  std::vector<const AgelensFace*> pointers_;
  mutable std::once_flag json_made_;
  mutable std::string json_;
};

}  // namespace agelens
