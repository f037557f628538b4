#include "watch/config/camera_url.hpp"

#include <glib.h>

#include "base/error.hpp"

namespace agelens::watch {
namespace {

std::string decoded(const std::string& text) {
  g_autofree char* plain = g_uri_unescape_string(text.c_str(), nullptr);
  return plain != nullptr ? plain : text;
}

/// `rest` follows the scheme.
void take_credentials(std::string& rest, CameraUrl& url) {
  const size_t at = rest.rfind('@');
  if (at == std::string::npos) return;
  // Such as host:554/a@b, or user:554/a@host.
  if (g_regex_match_simple(R"(^([^/@:]*(:\d{1,5})?|\[[^/@]*|[^/]*@[^/@]*\.[^/@]*)/.*@)",
                           rest.c_str(), {}, {})) {
    throw Error(
        "it is unclear where its password ends: write an @ in the path as %40, and give a password "
        "that holds / apart from the url");
  }
  const std::string credentials = rest.substr(0, at);
  rest.erase(0, at + 1);
  const size_t colon = credentials.find(':');
  url.user = decoded(credentials.substr(0, colon));
  if (colon == std::string::npos) return;
  const std::string typed = credentials.substr(colon + 1);
  url.passwords = {decoded(typed)};
  if (url.passwords[0] != typed) url.passwords.push_back(typed);
}

}  // namespace

CameraUrl parse_camera_url(const std::string& text) {
  const char* known = g_uri_peek_scheme(text.c_str());
  const std::string scheme = known != nullptr ? known : "";
  if ((scheme != "rtsp" && scheme != "rtsps" && scheme != "file") ||
      text.compare(scheme.size(), 3, "://") != 0) {
    throw Error("it must start with rtsp://, rtsps:// or file://");
  }
  std::string rest = text.substr(scheme.size() + 3);
  if (scheme == "file") return {decoded(rest), decoded(rest), true};

  CameraUrl url;
  take_credentials(rest, url);
  url.location = scheme + "://" + rest;
  g_autofree char* host = nullptr;
  int port = 0;
  const std::string origin = scheme + "://" + rest.substr(0, rest.find_first_of("/?"));
  if (!g_uri_split_network(origin.c_str(), G_URI_FLAGS_NONE, nullptr, &host, &port, nullptr) ||
      *host == '\0' || port == 0 || rest.find_first_of(" \t\r\n") != std::string::npos) {
    throw Error("it must look like rtsp://host/path or rtsp://host:554/path, without spaces");
  }
  url.shown = origin.substr(scheme.size() + 3);
  return url;
}

}  // namespace agelens::watch
