// SPDX-License-Identifier: GPL-2.0-or-later
// main calls mid calls leaf, a hot loop that uses an inlined helper. The type that leaf is made
// for gives it a v0 name of more than a thousand characters.
use std::collections::{BTreeMap, HashMap};
use std::{mem, ptr};

macro_rules! nested {
    () => { u8 };
    ($name:ident $($rest:ident)*) => { ($name, nested!($($rest)*)) };
}

macro_rules! define_deep {
    ($($name:ident)*) => {
        $(struct $name;)*
        type Deep = nested!($($name)*);
    };
}

define_deep!(
    AcceptingConnections BufferingTheRequests CheckingCredentials DecodingTheHeaders
    EncodingTheReplies FollowingRedirections GatheringStatistics HandlingTheTimeouts
    IndexingTheDocuments JoiningThePartitions KeepingSessionsAlive LimitingTheRate
    MatchingTheRoutes NegotiatingContent OrderingThePackets ParsingTheQueries
    QueueingTheRetries ResolvingTheNames SigningTheCookies TracingTheSpans
    UpgradingProtocols ValidatingTheForms WatchingTheFiles YieldingTheThread
    ZippingTheBodies AuditingTheAccesses BalancingTheLoads CachingTheAnswers
    DrainingTheSockets EvictingTheEntries FlushingTheJournals GuardingTheBorders
    HashingTheContents InflatingTheStreams JugglingTheWorkers KnittingTheChunks
);

#[inline(always)]
fn helper(value: u64) -> u64 {
    value.wrapping_mul(6364136223846793005).wrapping_add(1) ^ (value >> 29)
}

#[inline(never)]
fn leaf<T>(mut value: u64) -> u64 {
    // The optimiser must not know the count. Debian's Rust has no black_box yet.
    for _ in 0..unsafe { ptr::read_volatile(&(300_000 + mem::size_of::<T>())) } {
        value = helper(value);
    }
    value
}

#[inline(never)]
fn mid(value: u64) -> u64 {
    leaf::<Deep>(value) + 1
}

fn main() {
    let mut counts = HashMap::new();
    for round in 0..300 {
        *counts.entry(mid(round).to_string()).or_insert(0) += 1;
    }
    let sorted: BTreeMap<_, _> = counts.into_iter().collect();
    println!("{:?}", sorted.iter().next());
}
