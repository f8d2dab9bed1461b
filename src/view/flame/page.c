// SPDX-License-Identifier: GPL-2.0-or-later
// Fills the gaps of page/page.html. All of the user's text is inside the packed profile, so none of
// it can be taken for markup.
#include "base/gzip.h"
#include "base/quote.h"
#include "view/flame/page_data.h"

extern const struct bytes page_html, page_css, format_js, profile_js, selection_js, boxes_js,
	paint_js, graph_js, strip_js, table_js, details_js, threads_js, app_js;

static const struct bytes *const scripts[] = {
	&format_js, &profile_js, &selection_js, &boxes_js,   &paint_js, &graph_js,
	&strip_js,  &table_js,	 &details_js,	&threads_js, &app_js,
};

// Appends the page up to a gap, and leaves `rest` after it.
static void append_until(const char *gap, struct bytes *rest, struct text *out)
{
	const u8 *found = memmem(rest->data, rest->size, gap, strlen(gap));
	size_t size = found - rest->data, used = size + strlen(gap);

	text_append(out, rest->data, size);
	*rest = (struct bytes){ rest->data + used, rest->size - used };
}

static void append_profile(const struct flame *flame, struct text *out)
{
	AUTO_TEXT json = { 0 }, packed = { 0 };

	page_data_format(flame, &json);
	text_append_gzipped(&packed, json.data, json.size);
	text_append_base64(out, packed.data, packed.size);
}

void flame_format_page(const struct flame *flame, struct text *out)
{
	struct bytes rest = page_html;

	append_until("{{style}}", &rest, out);
	text_append(out, page_css.data, page_css.size);
	append_until("{{profile}}", &rest, out);
	append_profile(flame, out);
	append_until("{{scripts}}", &rest, out);
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		text_append(out, scripts[i]->data, scripts[i]->size);
	text_append(out, rest.data, rest.size);
}
