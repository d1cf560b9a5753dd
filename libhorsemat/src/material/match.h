/* Checks a document's parameters and keywords against its shader. */
#pragma once

#include "material/definition.h"
#include "material/document.h"

/* Turns a member of "parameters" into a setting with no layers yet, whose entry still points to the
   document's nodes. Returns false after reporting an error. With no shader, it only checks the entry. */
bool match_parameter(const json *json, const cJSON *node, const shader *shader, setting *out);

/* Returns the document's keywords, except those that textures turn on. `settings` are the material's,
   including those it inherits. */
keyword_set match_keywords(const document *document, const settings *settings);

/* Warns of an opacity in the document that the finished definition's blend mode ignores. */
void match_opacity(const document *document, const definition *definition);
