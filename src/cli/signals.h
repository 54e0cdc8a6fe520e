#pragma once

namespace proflens {

// Makes a signal that ends the program remove its temporary files first, and makes a mapped file
// that shrinks, or a limit on file size, an error with a message. Call it before any other work.
void handle_signals();

}  // namespace proflens
