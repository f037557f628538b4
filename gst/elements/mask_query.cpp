#include "elements/mask_query.hpp"

#include <gst/base/gstbasetransform.h>

#include "meta/owned.hpp"

namespace agelens {
namespace {

constexpr const char* kQuestion = "agelens-masking";
constexpr const char* kAnswer = "masked";

}  // namespace

bool is_masked_downstream(GstElement* element) {
  const Owned<GstQuery, gst_query_unref> query(
      gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kQuestion)));
  gst_pad_peer_query(GST_BASE_TRANSFORM_SRC_PAD(element), query.get());
  return gst_structure_has_field(gst_query_get_structure(query.get()), kAnswer);
}

bool confirm_masking(GstQuery* query) {
  const GstStructure* question = gst_query_get_structure(query);
  if (question == nullptr || !gst_structure_has_name(question, kQuestion)) return false;
  gst_structure_set(gst_query_writable_structure(query), kAnswer, G_TYPE_BOOLEAN, TRUE, nullptr);
  return true;
}

}  // namespace agelens
