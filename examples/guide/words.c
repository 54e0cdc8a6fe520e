// Counts the words of a made-up text in a hash table. By default the table is far too small.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef BUCKETS
#define BUCKETS 64
#endif

struct word {
  struct word* next;
  long count;
  char text[16];
};

static struct word* table[BUCKETS];

__attribute__((noinline)) unsigned hash(const char* text) {
  unsigned sum = 0;
  while (*text) sum = sum * 31 + *text++;
  return sum;
}

__attribute__((noinline)) struct word* find_word(const char* text) {
  struct word** bucket = &table[hash(text) % BUCKETS];
  for (struct word* word = *bucket; word; word = word->next) {
    if (strcmp(word->text, text) == 0) return word;
  }
  struct word* added = calloc(1, sizeof *added);
  strcpy(added->text, text);
  added->next = *bucket;
  return *bucket = added;
}

__attribute__((noinline)) void read_word(char* text) {
  int length = 0;
  for (int number = rand() % 8000 + 1; number > 0; number /= 26) text[length++] = 'a' + number % 26;
  text[length] = 0;
}

int main(void) {
  char text[16];
  for (int i = 0; i < 1500000; ++i) {
    read_word(text);
    ++find_word(text)->count;
  }
}
