#include "shader/preprocess/condition.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 2 * PP_MAX_BRACKETS };

typedef enum operation {
    OP_OR,
    OP_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_BIT_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_GREATER,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_COUNT
} operation;

static const struct {
    const char *text;
    int precedence;
} OPERATORS[OP_COUNT] = {
    {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
    {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

typedef struct evaluator {
    const pp_tokens *tokens;
    size_t next;
    int depth;
    bool is_ambiguous;
} evaluator;

static int64_t mark_ambiguous(evaluator *evaluator) {
    evaluator->is_ambiguous = true;
    return 0;
}

static int64_t within_32_bits(evaluator *evaluator, int64_t value) {
    return value < INT32_MIN || value > INT32_MAX ? mark_ambiguous(evaluator) : value;
}

static pp_token peek(const evaluator *evaluator) {
    bool is_over = evaluator->is_ambiguous || evaluator->next >= evaluator->tokens->count;
    return is_over ? (pp_token){.text = ""} : evaluator->tokens->items[evaluator->next];
}

static int64_t parse_integer(evaluator *evaluator, pp_token token) {
    char digits[24] = {0}, *end;
    if (token.length >= sizeof digits)
        return mark_ambiguous(evaluator);
    memcpy(digits, token.text, token.length);
    int64_t value = strtoll(digits, &end, 0);
    end += *end == 'u' || *end == 'U';
    return *end ? mark_ambiguous(evaluator) : within_32_bits(evaluator, value);
}

static int64_t apply(evaluator *evaluator, operation operation, int64_t a, int64_t b) {
    bool is_shift = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
    if (is_shift && (a < 0 || b < 0 || b > 31))
        return mark_ambiguous(evaluator);
    switch (operation) {
    case OP_OR:
        return a || b;
    case OP_AND:
        return a && b;
    case OP_BIT_OR:
        return a | b;
    case OP_BIT_XOR:
        return a ^ b;
    case OP_BIT_AND:
        return a & b;
    case OP_EQUAL:
        return a == b;
    case OP_UNEQUAL:
        return a != b;
    case OP_LESS:
        return a < b;
    case OP_GREATER:
        return a > b;
    case OP_AT_MOST:
        return a <= b;
    case OP_AT_LEAST:
        return a >= b;
    case OP_SHIFT_LEFT:
        return a << b;
    case OP_SHIFT_RIGHT:
        return a >> b;
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return b ? a / b : mark_ambiguous(evaluator);
    default:
        return b ? a % b : mark_ambiguous(evaluator);
    }
}

static int64_t parse_binary(evaluator *evaluator, int precedence);

static int64_t parse_unary(evaluator *evaluator) {
    pp_token token = peek(evaluator);
    evaluator->next++;
    if (token.kind == PP_WORD) /* an undefined name evaluates to 0 */
        return 0;
    if (token.kind == PP_NUMBER)
        return parse_integer(evaluator, token);
    if (token.length != 1 || !strchr("(+-~!", token.text[0]) || evaluator->depth == MAX_DEPTH)
        return mark_ambiguous(evaluator);
    evaluator->depth++;
    int64_t value = token.text[0] == '(' ? parse_binary(evaluator, 1) : parse_unary(evaluator);
    evaluator->depth--;
    switch (token.text[0]) {
    case '(':
        value = pp_is(peek(evaluator), ")") ? value : mark_ambiguous(evaluator);
        evaluator->next++;
        return value;
    case '-':
        return within_32_bits(evaluator, -value);
    case '~':
        return ~value;
    case '!':
        return !value;
    default:
        return value;
    }
}

/* Parses operands that are joined by operators of at least this precedence. */
static int64_t parse_binary(evaluator *evaluator, int precedence) {
    int64_t value = parse_unary(evaluator);
    for (;;) {
        operation found = 0;
        while (found < OP_COUNT && !pp_is(peek(evaluator), OPERATORS[found].text))
            found++;
        if (found == OP_COUNT || OPERATORS[found].precedence < precedence)
            return value;
        evaluator->next++;
        int64_t right = parse_binary(evaluator, OPERATORS[found].precedence + 1);
        value = within_32_bits(evaluator, apply(evaluator, found, value, right));
    }
}

bool pp_evaluate(const pp_tokens *tokens, bool *is_true) {
    evaluator evaluator = {.tokens = tokens};
    *is_true = parse_binary(&evaluator, 1) != 0;
    return !evaluator.is_ambiguous && evaluator.next == tokens->count;
}
