// The program behind demo.data: it draws a fractal, blurs it and sorts its pixels.
// It has no start-up code from libc, so that every frame is named by this one small binary.
#include <unistd.h>

enum { side = 600, pixels = side * side };
static int image[pixels], scratch[pixels];

int escape_time(double x, double y) {
  double real = 0, imaginary = 0;
  int steps = 0;
  for (; steps < 120 && real * real + imaginary * imaginary < 4; ++steps) {
    const double next = real * real - imaginary * imaginary + x;
    imaginary = 2 * real * imaginary + y;
    real = next;
  }
  return steps;
}

void copy_pixels(int* to, const int* from, int count) {
  for (int i = 0; i < count; ++i) to[i] = from[i];
}

void blur(void) {
  for (int i = side; i < pixels - side; ++i) {
    scratch[i] = (image[i - side] + image[i - 1] + image[i + 1] + image[i + side]) / 4;
  }
  copy_pixels(image, scratch, pixels);
}

void render_image(void) {
  for (int i = 0; i < pixels; ++i) {
    image[i] = escape_time(i % side * 3.0 / side - 2, i / side * 3.0 / side - 1.5);
  }
  for (int pass = 0; pass < 12; ++pass) blur();
}

void merge_runs(int start, int middle, int end) {
  for (int left = start, right = middle, to = start; to < end; ++to) {
    const int from_left = right == end || (left < middle && image[left] <= image[right]);
    scratch[to] = image[from_left ? left++ : right++];
  }
}

int median_brightness(void) {
  for (int run = 1; run < pixels; run *= 2) {
    for (int start = 0; start < pixels; start += 2 * run) {
      const int middle = start + run < pixels ? start + run : pixels;
      merge_runs(start, middle, middle + run < pixels ? middle + run : pixels);
    }
    copy_pixels(image, scratch, pixels);
  }
  return image[pixels / 2];
}

int main(void) {
  render_image();
  return median_brightness() < 0;
}

void _start(void) {
  __asm__("xor %ebp, %ebp");  // ends the chain of frame pointers
  _exit(main());
}
