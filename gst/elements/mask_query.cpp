#include "elements/mask_query.hpp"

#include <gst/base/gstbasetransform.h>

#include <atomic>

#include "base/owned.hpp"

namespace agelens {
namespace {

constexpr const char* kMasking = "agelens-masking";
constexpr const char* kSearching = "agelens-searching";
constexpr const char* kYes = "yes";

std::atomic<int> possible_maskers = 0;

bool ask(GstPad* pad, const char* question) {
  const Owned<GstQuery, gst_query_unref> query(
      gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(question)));
  gst_pad_peer_query(pad, query.get());
  return gst_structure_has_field(gst_query_get_structure(query.get()), kYes);
}

bool confirm(GstQuery* query, const char* question) {
  const GstStructure* asked = gst_query_get_structure(query);
  if (asked == nullptr || !gst_structure_has_name(asked, question)) return false;
  gst_structure_set(gst_query_writable_structure(query), kYes, G_TYPE_BOOLEAN, TRUE, nullptr);
  return true;
}

}  // namespace

bool is_masked_downstream(GstElement* element) {
  return possible_maskers > 0 && ask(GST_BASE_TRANSFORM_SRC_PAD(element), kMasking);
}

bool is_searched_upstream(GstElement* element) {
  return ask(GST_BASE_TRANSFORM_SINK_PAD(element), kSearching);
}

bool confirm_masking(GstQuery* query) {
  return confirm(query, kMasking);
}

bool confirm_searching(GstQuery* query) {
  return confirm(query, kSearching);
}

PossibleMasker::PossibleMasker() {
  ++possible_maskers;
}

PossibleMasker::~PossibleMasker() {
  --possible_maskers;
}

}  // namespace agelens
