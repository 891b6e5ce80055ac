/* Results as the JSON that docs/json.md describes. Released keys keep their names and meanings. */
#ifndef CLI_RENDER_JSON_RESULTS_H
#define CLI_RENDER_JSON_RESULTS_H

#include "analyzer/compare/comparison.h"
#include "cli/render/json_writer.h"

enum { JSON_SCHEMA = 1 };

/* `key` is NULL at the top, and otherwise nests the result in another document. */
void json_report(struct json *json, const char *key, const struct digest *digest);

void json_diff(struct json *json, const char *key, const struct comparison *comparison);

/* Parts that both results have. */
void json_steps(struct json *json, const char *key, const struct digest *digest);
void json_site(struct json *json, const char *key, const struct call_site *site);
void json_places(struct json *json, const struct blamed_places *places);
void json_shape(struct json *json, const struct launch_shape *shape);
void json_sentences(struct json *json, const char *key, const sentences *list);
/* Clocks and counts are numbers; every other fact is a string. */
void json_fact(struct json *json, const char *key, const char *fact_key, const char *value);

#endif
