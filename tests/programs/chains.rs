// Spends its time at the end of a known call chain, on a thread of its own too.

// Debian 12's rustc has no std::hint::black_box.
#[inline(always)]
fn black_box<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

#[inline(never)]
fn spin() -> u64 {
    (0..30_000_000u64).fold(0, |sum, turn| black_box(sum ^ turn))
}

#[inline(never)]
fn middle(work: &dyn Fn() -> u64) -> u64 {
    black_box(work()) + 1
}

#[inline(never)]
fn outer() -> u64 {
    black_box(middle(black_box(&spin))) + 1
}

fn main() {
    black_box(outer());
    black_box(std::thread::spawn(|| black_box(outer()) + 1).join().unwrap());
}
