// SPDX-License-Identifier: GPL-2.0-only
//! bench peer|unshared BITS ROUNDS COUNT: the peer of C. See bench.sh.

use ferroid::generator::{AtomicSnowflakeGenerator, BasicSnowflakeGenerator, SnowflakeGenerator};
use ferroid::id::{SnowflakeId, SnowflakeTwitterId};
use ferroid::time::{MonotonicClock, TWITTER_EPOCH};
use std::hint::{black_box, spin_loop};
use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_millis(200);

ferroid::define_snowflake_id!(Wide, u64, reserved: 1, timestamp: 41, machine_id: 0, sequence: 22);

fn measure<I, G>(rounds: u64, count: u64)
where
    I: SnowflakeId<Ty = u64>,
    G: SnowflakeGenerator<I, MonotonicClock>,
{
    let ids = G::new(0, MonotonicClock::with_epoch(TWITTER_EPOCH));
    let next = || ids.try_next_id(|_| spin_loop()).unwrap().to_raw();
    for _ in 0..rounds {
        let (start, mut drawn) = (Instant::now(), 0);
        while start.elapsed() < ROUND {
            black_box((0..count).fold(0, |sum, _| next().wrapping_add(sum)));
            drawn += count;
        }
        println!("{} {drawn}", start.elapsed().as_nanos());
    }
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let measure = match (args[1].as_str(), args[2].as_str()) {
        ("peer", "12") => measure::<SnowflakeTwitterId, AtomicSnowflakeGenerator<_, _>>,
        ("peer", "22") => measure::<Wide, AtomicSnowflakeGenerator<_, _>>,
        ("unshared", "22") => measure::<Wide, BasicSnowflakeGenerator<_, _>>,
        other => panic!("no generator for {other:?}"),
    };
    measure(args[3].parse().unwrap(), args[4].parse().unwrap());
}
