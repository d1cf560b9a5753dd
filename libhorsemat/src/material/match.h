/* Checks a document's parameters and keywords against its shader. */
#pragma once

#include "material/definition.h"
#include "material/document.h"

/* Converts a member of "parameters" to a setting. The setting has no layers yet, and its entry still points
   to the document's nodes. Returns false after reporting an error. With a NULL shader, it only checks the
   entry. */
bool match_parameter(const json *json, const cJSON *node, const shader *shader, setting *out);

/* Returns the document's keywords, except those that textures enable. `settings` must include the inherited
   settings. */
keyword_set match_keywords(const document *document, const settings *settings);

/* Warns if the document sets an opacity that the final blend mode ignores. */
void match_opacity(const document *document, const definition *definition);
