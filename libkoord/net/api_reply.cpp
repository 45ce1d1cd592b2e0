#include "net/api_reply.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "doc/read.hpp"

namespace koord::net {
namespace {

/// What a page says of itself.
struct ListMeta {
  std::string kind;
  std::string next_page;
  std::int64_t remaining_items = 0;
};

}  // namespace

doc::Document decode_object_reply(const std::string& body, const Url& url) {
  try {
    doc::Document object = doc::parse_json(body, url.without_query().shown());
    if (object.root().type() == doc::Type::object) return object;
  } catch (const Error&) {
    throw unexpected_reply(url, "not valid JSON");
  }
  throw unexpected_reply(url, "not a JSON object");
}

std::string decode_page_reply(const std::string& body, const Url& url, std::string_view kind, const OnItem& on_item) {
  if (!trim(body).starts_with('{')) throw unexpected_reply(url, "not a JSON object");
  std::vector<ListMeta> lists;
  const auto on_document = [&](const doc::Field& list) {
    const doc::Field metadata = list["metadata"];
    lists.push_back({list["kind"].text(), metadata["continue"].text(), metadata["remainingItemCount"].integer(0)});
    if (list["items"] && list["items"].type() != doc::Type::array) list["items"].fail("must be a list");
  };
  bool is_in_callback = false;
  const auto forward = [&](const doc::Field& item) {
    if (item.type() != doc::Type::object) item.fail("must be an object");
    is_in_callback = true;
    on_item(item);
    is_in_callback = false;
  };
  try {
    doc::read_text_stream(body, url.without_query().shown(),
                          {.on_document = on_document, .on_item = forward, .unwanted_key = "managedFields"});
  } catch (const Error&) {
    if (is_in_callback) throw;
    throw unexpected_reply(url, "cut short, or not a list of objects in JSON");
  }

  // Otherwise any JSON at all would pass for "there are no pods".
  if (lists.size() != 1 || !lists[0].kind.ends_with("List")) throw unexpected_reply(url, "not a list");
  const ListMeta& list = lists[0];
  if (!kind.empty() && list.kind != "List" && list.kind != fmt::format("{}List", kind)) {
    throw unexpected_reply(url, fmt::format("not a {}List", kind));
  }
  if (list.next_page.empty() && list.remaining_items > 0) {
    throw unexpected_reply(url, "items remain, but there is no next page");
  }
  return list.next_page;
}

void decode_watch_reply(const std::string& body, const Url& url, std::string& version, const OnChange& on_change) {
  const auto take_event = [&](const doc::Field& event) {
    const std::string_view type = event["type"].string();
    const doc::Field object = event["object"];
    if (type == "ERROR") {
      const auto status = static_cast<int>(object["code"].integer_in(0, 999, 500));
      throw ApiError(status, fmt::format("GET {}: the watch ended with status {}", url.without_query(), status), "");
    }
    const std::string_view next_version = object["metadata"]["resourceVersion"].string();
    if (type != "BOOKMARK") on_change(type == "DELETED" ? Change::deleted : Change::added_or_modified, object);
    version = next_version;
  };
  try {
    doc::read_text_stream(body, url.without_query().shown(),
                          {.on_document = take_event, .unwanted_key = "managedFields"});
  } catch (const ApiError&) {
    throw;
  } catch (const Error&) {
    throw unexpected_reply(url, "cut short, or not the events of a watch");
  }
}

std::string status_message_in(const std::string& body) try {
  const doc::Document reply = doc::parse_json(body, "reply");
  return reply.root()["kind"].string("") == "Status" ? reply.root()["message"].text() : "";
} catch (const Error&) {
  return "";
}

Error unexpected_reply(const Url& url, std::string_view reason) {
  return Error::could_not_run(fmt::format("{}: unexpected reply: {}", url.without_query(), reason),
                              "is this a Kubernetes server?");
}

}  // namespace koord::net
