/* Names are any bytes. These make them safe to show. */
#ifndef CLI_VIEW_SAFE_TEXT_H
#define CLI_VIEW_SAFE_TEXT_H

/* Replaces each byte of a control, direction-changing or invalid character with '?'. */
void safe_text_in_place(char *text);

#endif
