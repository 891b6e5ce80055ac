/* The results, and the parts that several have. */
#ifndef CLI_RENDER_JSON_PARTS_H
#define CLI_RENDER_JSON_PARTS_H

#include "cli/render/json_writer.h"
#include "cli/view/view.h"

enum { JSON_SCHEMA = 1 };

void json_report(struct json *json, const struct view *view);
void json_diff(struct json *json, const struct view *view);
void json_history(struct json *json, const struct view *view);
/* What a history tells of each change, with the keys of a diff. */
void json_explanation(struct json *json, const struct view *view);

void json_steps(struct json *json, const char *key, const struct digest *digest);
void json_site(struct json *json, const char *key, const struct call_site *site);
void json_breakdown(struct json *json, const struct view *view);
void json_findings(struct json *json, const struct view *view);
/* The warning comes first. */
void json_notes(struct json *json, const struct view *view);
void json_shape(struct json *json, const struct launch_shape *shape);
/* The keys for code, operands and counters, into the object that is open. */
void json_item_evidence(struct json *json, const struct item *item);
void json_pair_evidence(struct json *json, const struct view *view, const struct pair *pair);
void json_sentences(struct json *json, const char *key, const sentences *list);
/* Clocks and counts are numbers; every other fact is a string. */
void json_fact(struct json *json, const char *key, const char *fact_key, const char *value);

#endif
