// The GObject side of every element: C callbacks that pass on to a Host, and let no exception out.

#include "host/host.hpp"
#include "host/side_pad.hpp"

namespace agelens {
namespace {

struct Element {
  GstBaseTransform parent;
  Host* host;
};

struct ElementClass {
  GstBaseTransformClass parent;
  const ElementType* type;
};

Host& host_of(void* element) {
  return *static_cast<Element*>(element)->host;
}

GstBaseTransformClass* parent_class() {
  return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

void post(GstElement* element, GstMessageType type, GstResourceError code, const char* text) {
  gst_element_message_full(element, type, GST_RESOURCE_ERROR, code, g_utf8_make_valid(text, -1),
                           nullptr, "agelens", "", 0);
}

/// Runs `action` on the element's host. If it throws, posts the cause and returns false.
template <class Action>
bool guarded(void* element, Action action, GstResourceError code = GST_RESOURCE_ERROR_FAILED,
             GstMessageType type = GST_MESSAGE_ERROR) noexcept {
  try {
    action(host_of(element));
    return true;
  } catch (const std::exception& cause) {
    post(GST_ELEMENT(element), type, code, cause.what());
  } catch (...) {
    post(GST_ELEMENT(element), type, code, "an unknown exception");
  }
  return false;
}

// Property ids count from 1, and `stats` comes last.
void set_property(GObject* object, guint id, const GValue* value, GParamSpec* /*spec*/) {
  guarded(
      object, [&](Host& host) { host.set(id - 1, value); }, GST_RESOURCE_ERROR_SETTINGS,
      GST_MESSAGE_WARNING);
}

void get_property(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  guarded(object, [&](Host& host) {
    id > host.type().properties.size() ? g_value_take_boxed(value, host.stats())
                                       : host.get(id - 1, value);
  });
}

gboolean start(GstBaseTransform* self) {
  return guarded(
      self, [](Host& host) { host.start(); }, GST_RESOURCE_ERROR_SETTINGS);
}

gboolean stop(GstBaseTransform* self) {
  guarded(self, [](Host& host) { host.stop(); });
  return TRUE;  // A pipeline that cannot stop cannot be freed.
}

gboolean set_caps(GstBaseTransform* self, GstCaps* caps, GstCaps* /*same_caps*/) {
  return guarded(self, [&](Host& host) { host.set_caps(caps); });
}

gboolean propose_allocation(GstBaseTransform* self, GstQuery* decided, GstQuery* query) {
  const gboolean answered = parent_class()->propose_allocation(self, decided, query);
  guarded(self, [&](Host& host) { host.allocated(query); });
  return answered;
}

gboolean query(GstBaseTransform* self, GstPadDirection direction, GstQuery* query) {
  bool answered = false;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM) {
    guarded(self, [&](Host& host) { answered = host.answer(query); });
  }
  return answered || parent_class()->query(self, direction, query);
}

gboolean sink_event(GstBaseTransform* self, GstEvent* event) {
  // The others, FLUSH_START among them, arrive while another thread may be in the stage.
  if ((gst_event_type_get_flags(GST_EVENT_TYPE(event)) & GST_EVENT_TYPE_SERIALIZED) != 0)
    guarded(self, [&](Host& host) { host.handle(event); });
  SidePad(GST_ELEMENT(self), host_of(self).type().side_pad).relay(event);
  return parent_class()->sink_event(self, event);
}

GstFlowReturn transform_ip(GstBaseTransform* self, GstBuffer* buffer) {
  return guarded(self, [&](Host& host) { host.process(buffer); }) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

GstPad* request_new_pad(GstElement* element, GstPadTemplate* pad_template, const gchar* /*name*/,
                        const GstCaps* /*caps*/) {
  return SidePad::request(element, pad_template);
}

void init_instance(GTypeInstance* instance, gpointer klass) {
  auto* element = reinterpret_cast<Element*>(instance);
  element->host = new Host(&element->parent, *static_cast<ElementClass*>(klass)->type);
  gst_base_transform_set_in_place(&element->parent, TRUE);
  // Otherwise the base class clears the GAP flag, and the next element analyses the frame.
  gst_base_transform_set_gap_aware(&element->parent, TRUE);
}

void finalize(GObject* object) {
  delete &host_of(object);
  G_OBJECT_CLASS(parent_class())->finalize(object);
}

void add_pad_template(GstElementClass* klass, const char* name, GstPadDirection direction,
                      GstPadPresence presence, GstCaps* caps) {
  GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
  gst_element_class_add_pad_template(klass, gst_pad_template_new(name, direction, presence, caps));
  gst_caps_unref(caps);
}

void install_properties(GObjectClass* klass, const ElementType& type) {
  klass->set_property = set_property;
  klass->get_property = get_property;
  guint id = 1;
  for (const Property& property : type.properties) {
    g_object_class_install_property(klass, id++, property.spec);
  }
  g_object_class_install_property(klass, id,
                                  g_param_spec_boxed("stats", "Statistics", type.stats_description,
                                                     GST_TYPE_STRUCTURE, G_PARAM_READABLE));
}

void init_class(gpointer klass, gpointer data) {
  const ElementType& type = *static_cast<const ElementType*>(data);
  static_cast<ElementClass*>(klass)->type = &type;
  G_OBJECT_CLASS(klass)->finalize = finalize;
  install_properties(G_OBJECT_CLASS(klass), type);

  GstElementClass* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, type.title, type.classification, type.description,
                                        "The agelens authors");
  add_pad_template(element, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, frame_caps());
  add_pad_template(element, "src", GST_PAD_SRC, GST_PAD_ALWAYS, frame_caps());
  if (type.side_pad != nullptr) {
    add_pad_template(element, type.side_pad, GST_PAD_SRC, GST_PAD_REQUEST,
                     gst_caps_from_string(type.side_caps));
    element->request_new_pad = request_new_pad;
    element->release_pad = SidePad::release;
  }

  GstBaseTransformClass* transform = GST_BASE_TRANSFORM_CLASS(klass);
  transform->start = start;
  transform->stop = stop;
  transform->set_caps = set_caps;
  transform->propose_allocation = propose_allocation;
  transform->query = query;
  transform->sink_event = sink_event;
  transform->transform_ip = transform_ip;
}

}  // namespace

bool register_element(GstPlugin* plugin, const ElementType& type) {
  // A program that links the elements may also have loaded the plugin.
  GType gtype = g_type_from_name(type.type_name);
  if (gtype == G_TYPE_INVALID) {
    const GTypeInfo info{.class_size = sizeof(ElementClass),
                         .class_init = init_class,
                         .class_data = &type,
                         .instance_size = sizeof(Element),
                         .instance_init = init_instance};
    gtype = g_type_register_static(GST_TYPE_BASE_TRANSFORM, type.type_name, &info, GTypeFlags{});
  }
  return gst_element_register(plugin, type.name, GST_RANK_NONE, gtype);
}

void post_warning(GstElement* element, const std::string& text) {
  post(element, GST_MESSAGE_WARNING, GST_RESOURCE_ERROR_FAILED, text.c_str());
}

}  // namespace agelens
