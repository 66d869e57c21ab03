//! Runs three threads that hand text to each other through bounded queues, and prints when each
//! began and finished each item, in milliseconds.
//!
//! `make` writes a page of random words, `scan` counts the words of a watch list in it, and `sum`
//! takes its checksum. The watch list grows late in the run. The model of this program is
//! `petriscope example pipeline`, and `docs/line-guide.md` works through a recording.
//!
//! ```text
//! cargo run --release -p petriscope --example pipeline > log.csv
//! ```

use std::hash::{DefaultHasher, Hasher};
use std::hint::black_box;
use std::io::{self, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Dxsm;

const ITEMS: usize = 800;

/// How many items can be between the start of one stage and the end of the next.
const SLOTS: usize = 2;

/// After this item the watch list gains a word every ten items.
const STEADY: usize = 600;

/// A bounded queue's sending end. A slot is taken before the work starts, so no result has to wait.
struct Outlet {
    pages: SyncSender<Vec<u8>>,
    slots: SyncSender<()>,
}

struct Inlet {
    pages: Receiver<Vec<u8>>,
    slots: Receiver<()>,
}

fn queue() -> (Outlet, Inlet) {
    let ((pages, arriving), (slots, taken)) = (sync_channel(SLOTS), sync_channel(SLOTS));
    let inlet = Inlet {
        pages: arriving,
        slots: taken,
    };
    (Outlet { pages, slots }, inlet)
}

/// Does `work` on each item, and returns when it began and ended.
fn stage(
    inlet: Option<Inlet>,
    outlet: Option<Outlet>,
    mut work: impl FnMut(usize, &mut Vec<u8>),
) -> Vec<[Instant; 2]> {
    const ALIVE: &str = "every stage takes every item";
    let stamp = move |item| {
        let arrived = inlet.as_ref().map(|inlet| inlet.pages.recv().expect(ALIVE));
        let mut page = arrived.unwrap_or_default();
        if let Some(outlet) = &outlet {
            outlet.slots.send(()).expect(ALIVE);
        }
        let start = Instant::now();
        work(item, &mut page);
        let done = Instant::now();
        if let Some(outlet) = &outlet {
            outlet.pages.send(page).expect(ALIVE);
        }
        if let Some(inlet) = &inlet {
            inlet.slots.recv().expect(ALIVE);
        }
        [start, done]
    };
    (1..=ITEMS).map(stamp).collect()
}

/// Fills a page with the first words, by the alphabet, of a batch whose size varies.
fn make(page: &mut Vec<u8>, rng: &mut Pcg64Dxsm) {
    let count = 40_000 + rng.random_range(0..400_u32).pow(2);
    let word = |_| [(); 4].map(|()| rng.random_range(b'a'..=b'z'));
    let mut words: Vec<_> = (0..count).map(word).collect();
    words.select_nth_unstable(39_999);
    page.extend(words[..40_000].as_flattened());
}

fn scan(item: usize, page: &[u8]) -> usize {
    let watched = (b'a'..).take(40 + item.saturating_sub(STEADY) / 10);
    let count = |letter| {
        let word = black_box([b'a', b'b', letter, b'e']);
        page.windows(4).filter(|&found| found == word).count()
    };
    watched.map(count).sum()
}

fn sum(page: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for &byte in page {
        hasher.write_u8(byte);
    }
    hasher.finish()
}

fn main() -> io::Result<()> {
    let ((made, to_scan), (scanned, to_sum)) = (queue(), queue());
    let mut rng = Pcg64Dxsm::seed_from_u64(0);
    let zero = Instant::now();
    let threads = [
        thread::spawn(move || stage(None, Some(made), |_, page| make(page, &mut rng))),
        thread::spawn(|| {
            stage(Some(to_scan), Some(scanned), |item, page| {
                black_box(scan(item, page));
            })
        }),
        thread::spawn(|| {
            stage(Some(to_sum), None, |_, page| {
                black_box(sum(page));
            })
        }),
    ];
    let stages = threads.map(|thread| thread.join().expect("no stage panics"));

    let mut output = io::stdout().lock();
    writeln!(output, "item,make,made,scan,scanned,sum,summed")?;
    for item in 0..ITEMS {
        write!(output, "{}", item + 1)?;
        for stamp in stages.iter().flat_map(|stamps| stamps[item]) {
            write!(output, ",{:.3}", (stamp - zero).as_secs_f64() * 1e3)?;
        }
        writeln!(output)?;
    }
    Ok(())
}
