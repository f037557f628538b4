/* Reads what the agelens elements attach to GStreamer buffers. pkg-config: agelens-gst. */
#ifndef AGELENS_GST_H
#define AGELENS_GST_H

#include <agelens/agelens.h>
#include <gst/gst.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

/* A copy of the buffer's GstAgeMeta, which outlives the buffer; free it with agelens_record_free.
 * NULL means that the frame was not analysed, whereas a record with no faces means that nobody is
 * there. It does not set agelens_error(). For any thread that holds a reference to the buffer. */
AgelensRecord* agelens_record_from_buffer(GstBuffer* buffer);

#pragma GCC visibility pop
G_END_DECLS

#endif
