// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/annotate/viewer.h"

#include "view/annotate/drawing.h"
#include "view/tui/loading.h"

void viewer_deinit(struct viewer *viewer)
{
	sheet_deinit(&viewer->sheet);
	vector_deinit(&viewer->trail);
	annotator_deinit(&viewer->annotator);
}

void viewer_notify(struct viewer *viewer, const char *notice)
{
	viewer->sheet.notice.size = 0;
	text_append_string(&viewer->sheet.notice, notice);
}

static struct error *annotate(void *context)
{
	struct viewer *viewer = context;

	return annotation_init(&viewer->sheet.annotation, &viewer->annotator,
			       viewer->request.profile, viewer_table(viewer),
			       &viewer->request.function);
}

static void load(struct viewer *viewer, struct function function)
{
	struct sheet *sheet = &viewer->sheet;

	annotation_deinit(&sheet->annotation);
	error_destroy(sheet->error);
	viewer->request.function = function;
	sheet->annotation = (struct annotation){ 0 };
	sheet->error = loading_run(
		viewer->screen,
		&(struct loading){ .label = "Disassembling", .work = annotate, .context = viewer });
	// There was no thread to do it on.
	if (!sheet->annotation.profile) {
		error_destroy(sheet->error);
		sheet->error = annotate(viewer);
	}
	sheet_arrange(sheet, 0);
	sheet_fit(sheet, viewer->screen);
}

void viewer_open(struct viewer *viewer, struct function function)
{
	struct sheet *sheet = &viewer->sheet;

	load(viewer, function);
	sheet->scroll = 0;
	sheet_select_hot(sheet, 0);
	sheet_place(sheet, sheet->list.selected, sheet->list.height / 2);
	viewer_notify(viewer, sheet->annotation.warning ?: "");
}

static struct bookmark bookmark_here(const struct viewer *viewer)
{
	const struct sheet *sheet = &viewer->sheet;
	const struct annotated_line *line = sheet_selected(sheet);
	struct bookmark mark = { .function = viewer->request.function,
				 .height = sheet_height(sheet) };

	if (!line || !line->instruction)
		return mark;
	mark.address = line->instruction->address;
	mark.rows_above =
		sheet_row_of(sheet, annotation_find_line(&sheet->annotation, mark.address)) -
		sheet->list.selected;
	return mark;
}

static void select_bookmark(struct sheet *sheet, const struct bookmark *mark)
{
	const struct annotated_line *line = annotation_find_line(&sheet->annotation, mark->address);
	size_t row = line ? sheet_row_of(sheet, line) : 0;

	sheet_place(sheet, row - MIN(row, mark->rows_above), mark->height);
}

void viewer_reload(struct viewer *viewer)
{
	struct bookmark mark = bookmark_here(viewer);

	load(viewer, mark.function);
	select_bookmark(&viewer->sheet, &mark);
}

void viewer_follow(struct viewer *viewer)
{
	struct sheet *sheet = &viewer->sheet;
	const struct annotated_line *line = sheet_selected(sheet);
	struct function function;

	if (!line || line->kind != LINE_INSTRUCTION ||
	    (line->instruction->flow != FLOW_JUMP && line->instruction->flow != FLOW_CALL)) {
		viewer_notify(viewer, "Enter follows a jump or a call");
	} else if (line->destination) {
		vector_push(&viewer->trail, bookmark_here(viewer));
		sheet_select(sheet, &sheet->annotation.lines.items[line->destination - 1]);
	} else if (line->instruction->target_kind != TARGET_CODE) {
		viewer_notify(viewer, "Where this leads is known only at run time");
	} else if (line->referent && line->referent->module &&
		   function_find(line->referent->module, line->referent->offset, &function)) {
		u64 offset = line->referent->offset;

		vector_push(&viewer->trail, bookmark_here(viewer));
		viewer_open(viewer, function);
		if (offset != function.start)
			sheet_select(sheet,
				     annotation_find_line(
					     &sheet->annotation,
					     code_address_of(&sheet->annotation.code, offset)));
	} else {
		viewer_notify(viewer, "No function is known at the target");
	}
}

bool viewer_go_back(struct viewer *viewer)
{
	if (!viewer->trail.count)
		return false;
	struct bookmark mark = viewer->trail.items[--viewer->trail.count];

	if (!function_equal(&mark.function, &viewer->request.function))
		load(viewer, mark.function);
	select_bookmark(&viewer->sheet, &mark);
	return true;
}
