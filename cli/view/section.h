/*
 * Paragraphs and tables, as any output can lay them out. Their texts are never NULL unless that is
 * said, and hold no control characters, but nothing in them is escaped.
 */
#ifndef CLI_VIEW_SECTION_H
#define CLI_VIEW_SECTION_H

#include "analyzer/compare/comparison.h"

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_BAD,
    STYLE_GOOD,
    STYLE_WARNING,
};

enum paragraph_kind {
    PARAGRAPH_ITEM, /* of a list with no bullets */
    PARAGRAPH_BULLET,
    PARAGRAPH_HEADING, /* an item that is the title of its details */
    PARAGRAPH_DETAIL,  /* more on the last item */
    PARAGRAPH_CLOSING, /* stands outside any list */
    PARAGRAPH_COMMAND, /* to be copied, so never wrapped; it holds no backtick */
};

struct paragraph {
    enum paragraph_kind kind;
    enum style style;
    const char *text;
    const char *label; /* "A: ", which comes before the text; or "" */
};

enum { MOST_COLUMNS = 8, MOST_ROW_NOTES = 5 };

struct column {
    const char *title;
    bool is_text; /* aligned left, and wrapped where the table is too wide */
};

/* The columns of the tables of causes and of shares. */
enum { CAUSE_CHANGE, CAUSE_SHARE, CAUSE_LABEL, CAUSE_A, CAUSE_B, CAUSE_RATIO };
enum { SHARE_TIME, SHARE_PERCENT, SHARE_LABEL, SHARE_CALLS };

/* What a cause or a share is, for an output that draws it. */
struct row_figures {
    double ns[SIDE_COUNT];   /* a share has only the first */
    const struct pair *pair; /* each of these three can be NULL */
    const struct item *item;
    const char *owner; /* of idle time, as owner_name gives it */
    bool changed;
    bool is_folded; /* it sums the rows that are not shown */
};

struct row {
    const char *cells[MOST_COLUMNS];
    enum style style;
    const char *notes[MOST_ROW_NOTES]; /* on the first text cell; "" for none */
    bool is_marked;                    /* it deserves attention */
    struct row_figures figures;
};

struct table {
    struct column columns[MOST_COLUMNS]; /* up to the first whose title is NULL */
    ARRAY(struct row) rows;
    size_t usual_rows; /* of the differences on a page, which hides the others until asked */
};

/* The page has its own layout for all but TOPIC_TABLE. Other outputs treat all alike. */
enum topic {
    TOPIC_TABLE,
    TOPIC_HEAD,
    TOPIC_BREAKDOWN,
    TOPIC_CAUSES,
    TOPIC_SHARES,
    TOPIC_FINDINGS,
    TOPIC_DIFFERENCES,
    TOPIC_KERNELS,
    TOPIC_CHANGE,    /* the head of one, in a history */
    TOPIC_SENTENCES, /* notes or advice */
};

struct section {
    enum topic topic;
    const char *title;      /* NULL where it carries on from the section before */
    const char *full_title; /* for a TOPIC_TABLE shown by itself; NULL where `title` will do */
    bool is_main;           /* such a table starts open */
    ARRAY(struct paragraph) paragraphs;
    struct table table; /* after them; it may have no rows */
};

/* A column whose cells are all empty is left out. */
static inline bool table_uses_column(const struct table *table, size_t column)
{
    for (size_t i = 0; table->columns[column].title && i < table->rows.count; i++)
        if (*table->rows.items[i].cells[column])
            return true;
    return false;
}

#endif
