#include "net/fetch.h"

#include <curl/curl.h>

#include <array>
#include <exception>
#include <memory>

namespace poolbook {
namespace {

constexpr long connect_timeout_seconds = 10;

struct Transfer {
  CURL* handle;
  const FetchRequest& request;
  FetchReply reply;
  std::exception_ptr failure;
};

int status_of(CURL* handle) {
  long status = 0;
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  try {
    if (transfer.request.on_body && status_of(transfer.handle) / 100 == 2) {
      transfer.request.on_body({bytes, size});
    } else {
      transfer.reply.body.append(bytes, size);
    }
    return size;
  } catch (...) {  // It must not pass through C.
    transfer.failure = std::current_exception();
    return CURL_WRITEFUNC_ERROR;
  }
}

// One for each thread, so that its connections are used again.
CURL* fresh_handle() {
  thread_local const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle{curl_easy_init(), curl_easy_cleanup};
  curl_easy_reset(handle.get());
  return handle.get();
}

}  // namespace

FetchReply fetch(const FetchRequest& request) {
  Transfer transfer{.handle = fresh_handle(), .request = request};
  CURL* handle = transfer.handle;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{nullptr, curl_slist_free_all};
  for (const std::string& header : request.headers) headers.reset(curl_slist_append(headers.release(), header.c_str()));
  std::array<char, CURL_ERROR_SIZE> detail{};

  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "poolbook");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, connect_timeout_seconds);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &transfer);
  if (!request.ca_file.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, request.ca_file.c_str());
  if (request.method == "POST" || request.method == "PUT") {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.data());
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }

  const CURLcode result = curl_easy_perform(handle);
  transfer.reply.status = status_of(handle);
  curl_easy_reset(handle);  // It points at what is about to go.
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (result != CURLE_OK) throw NetworkError(detail[0] != '\0' ? detail.data() : curl_easy_strerror(result));
  return std::move(transfer.reply);
}

std::string url_encoded(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, decltype(&curl_free)> encoded{
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free};
  return encoded.get();
}

}  // namespace poolbook
