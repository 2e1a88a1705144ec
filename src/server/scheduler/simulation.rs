//! Seeded crowds of callers against the real scheduler, on a paused clock.
//!
//! Calls arrive, receive, stall, grow, rest and are cancelled at random. Each keeps its own record of
//! what it holds and awaits, and the five rules are checked against those records after every step.

use std::{
    cell::{Cell, RefCell},
    future::{pending, poll_fn},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use fastrand::Rng;
use futures_util::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{
    Activity, Lease, Permit, Scheduler, Span,
    ledger::{Key, Turn},
    shares::Pool,
};
use crate::error::{Error, Reason};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const BUDGET: usize = 32 * MIB;
const OVERHEAD: usize = 48 * KIB;
const WINDOW: usize = MIB;
const MAX_WAIT: Duration = Duration::from_secs(10);
/// Timers round up to a millisecond.
const ROUNDING: Duration = Duration::from_millis(20);

/// What one caller knows of itself.
#[derive(Debug)]
struct Record {
    key: Key,
    span: Span,
    /// When its request came, as a count of all requests.
    age: u64,
    activity: Activity,
    /// What the ledger said that it held at the last check.
    seen: usize,
    held: usize,
    waited: Duration,
    asking: Option<Asking>,
}

#[derive(Clone, Copy, Debug)]
struct Asking {
    more: usize,
    buffer: usize,
    /// With the room to work on a message.
    is_small: bool,
    since: Instant,
}

/// How often each ending came, over all seeds.
#[derive(Debug, Default)]
struct Endings {
    answered: Cell<u32>,
    answered_after_waiting: Cell<u32>,
    passed_a_waiter: Cell<u32>,
    refused_at_once: Cell<u32>,
    timed_out: Cell<u32>,
    evicted_stalled: Cell<u32>,
    evicted_resting: Cell<u32>,
}

struct World<'a> {
    seed: u64,
    scheduler: Arc<Scheduler>,
    records: RefCell<Vec<Option<Record>>>,
    requests: Cell<u64>,
    endings: &'a Endings,
}

impl World<'_> {
    fn check(&self) {
        let (ledger, shares, seed) = (self.scheduler.ledger(), self.scheduler.shares, self.seed);
        let mut records = self.records.borrow_mut();
        let holder = |record: &Record| ledger.holder(record.key);
        let waits = |record: &Record| matches!(holder(record).turn, Turn::Waiting { .. });
        let callers = || records.iter().flatten();
        let large_waiters =
            || callers().filter(|it| waits(it) && it.asking.is_some_and(|it| !it.is_small));
        let oldest = large_waiters().min_by_key(|it| it.age);

        // 1 and 5: the ledger counts just what callers hold, and what may pile up for those that wait.
        let in_use = |record: &Record| match (record.asking, holder(record).turn) {
            (Some(asking), Turn::Waiting { .. }) => record.held + asking.buffer,
            (Some(asking), Turn::Granted) => record.held + asking.more,
            _ => record.held,
        };
        let used: usize = callers().map(in_use).sum();
        assert!(used <= BUDGET, "seed {seed}: the bound is broken");
        assert_eq!(ledger.used(), used, "seed {seed}: leases do not follow use");

        for record in callers() {
            // 3: nobody has grown past an older waiter, except as a small call.
            let Some(oldest) = oldest.filter(|_| holder(record).bytes > record.seen) else {
                continue;
            };
            if holder(record).pool == Pool::Small {
                self.endings.passed_a_waiter.update(|count| count + 1);
            } else {
                assert!(record.age <= oldest.age, "seed {seed}: {record:?} passed {oldest:?}");
            }
        }

        // 4: the small pool holds only small calls, and none waits unless others of its kind fill it.
        let in_small_pool = || callers().filter(|it| holder(it).pool == Pool::Small);
        for record in in_small_pool() {
            let is_small = record.span == Span::Brief && in_use(record) <= shares.small_call();
            assert!(is_small && !waits(record), "seed {seed}: {record:?} is in the small pool");
        }
        let small_free = shares.small() - in_small_pool().map(in_use).sum::<usize>();
        let small_waiters = callers().filter(|it| waits(it) && it.asking.unwrap().is_small);
        if let Some(record) = small_waiters.min_by_key(|it| it.age) {
            let wanted = record.held + record.asking.unwrap().more;
            assert!(wanted > small_free, "seed {seed}: the small call {record:?} waits");
        }

        // 2: the oldest waiter is behind something that ends by itself, or has yet to lose patience.
        if let Some(oldest) = oldest {
            let waited = oldest.waited + oldest.asking.unwrap().since.elapsed();
            let is_patient = waited <= MAX_WAIT / 2 + ROUNDING;
            let will_end = |record: &Record| match record.activity {
                _ if large_waiters().any(|it| it.age == record.age) => false,
                _ if holder(record).is_evicted => true,
                Activity::Busy => true,
                Activity::Stalled => false,
                Activity::Resting => is_patient,
            };
            let has_hope = callers().any(|it| in_use(it) > 0 && will_end(it));
            assert!(has_hope, "seed {seed}: {oldest:?} is stuck");
        }

        for record in records.iter_mut().flatten() {
            record.seen = holder(record).bytes;
        }
    }

    /// Runs a caller, and checks the rules each time that it has moved.
    async fn watch(&self, caller: impl Future<Output = ()>) {
        let mut caller = pin!(caller);
        poll_fn(|context| {
            let poll = caller.as_mut().poll(context);
            self.check();
            poll
        })
        .await;
    }
}

struct Caller<'a> {
    world: &'a World<'a>,
    place: usize,
    permit: Arc<Permit>,
    lease: Lease,
    rng: Rng,
}

impl<'a> Caller<'a> {
    fn arrive(world: &'a World<'a>, span: Span, rng: Rng) -> Self {
        let permit = Permit::new(&world.scheduler, span);
        world.requests.update(|count| count + 1);
        let mut records = world.records.borrow_mut();
        records.push(Some(Record {
            key: permit.key,
            span,
            age: world.requests.get(),
            activity: Activity::Busy,
            seen: 0,
            held: 0,
            waited: Duration::ZERO,
            asking: None,
        }));
        Self { world, place: records.len() - 1, lease: permit.lease(), permit, rng }
    }

    fn record<T>(&self, change: impl FnOnce(&mut Record) -> T) -> T {
        change(self.world.records.borrow_mut()[self.place].as_mut().unwrap())
    }

    fn count(&self, ending: impl Fn(&Endings) -> &Cell<u32>) {
        ending(self.world.endings).update(|count| count + 1);
    }

    fn set_activity(&self, activity: Activity) {
        self.permit.set_activity(activity);
        self.record(|record| record.activity = activity);
    }

    fn shrink(&mut self, bytes: usize) {
        self.lease.shrink(bytes);
        self.record(|record| record.held = self.lease.bytes());
        self.world.check();
    }

    /// Grows to `bytes`, as for a message where `is_message`.
    async fn grow(&mut self, bytes: usize, buffer: usize, is_message: bool) -> Result<(), Error> {
        let shares = self.permit.shares();
        let headroom = if is_message { shares.headroom(bytes) } else { 0 };
        let (more, since) = (bytes - self.lease.bytes(), Instant::now());
        self.record(|record| {
            let is_small = record.span == Span::Brief && bytes + headroom <= shares.small_call();
            record.asking = Some(Asking { more, buffer, is_small, since });
        });
        let grown = match is_message {
            true => self.lease.admit(bytes, buffer).await,
            false => self.lease.grow(bytes, buffer).await,
        };
        let waited = self.record(|record| {
            record.asking = None;
            record.held = self.lease.bytes();
            record.waited += since.elapsed();
            record.waited
        });
        assert!(waited <= MAX_WAIT + ROUNDING, "seed {}: waited {waited:?}", self.world.seed);
        if let Err(refusal) = &grown {
            assert_eq!(refusal.kind(), Reason::Overloaded, "every request here fits alone");
            self.count(|it| if waited < MAX_WAIT { &it.refused_at_once } else { &it.timed_out });
        }
        self.world.check();
        grown
    }

    /// Lingers as `activity`. Returns false if it is evicted.
    async fn linger(&mut self, activity: Activity, time: Duration) -> bool {
        self.set_activity(activity);
        let is_evicted = timeout(time, self.permit.evicted()).await.is_ok();
        match activity {
            _ if !is_evicted => self.set_activity(Activity::Busy),
            Activity::Stalled => self.count(|it| &it.evicted_stalled),
            _ => self.count(|it| &it.evicted_resting),
        }
        !is_evicted
    }

    fn time(&mut self, most_millis: u64) -> Duration {
        Duration::from_millis(self.rng.u64(1..=most_millis))
    }

    /// Receives a message beside `kept` bytes and works on it. Returns what the work took.
    async fn request(&mut self, kept: usize) -> Option<usize> {
        let most = self.permit.shares().largest_request() - kept;
        let len = (KIB << self.rng.u8(..14)).min(most / 2);
        let need = (len * self.rng.usize(2..12)).min(most);
        self.grow(kept + len, WINDOW, true).await.ok()?;
        match self.rng.u8(..12) {
            0 if !self.linger(Activity::Stalled, MAX_WAIT * 3).await => return None,
            1 => sleep(self.time(15_000)).await,
            _ => sleep(self.time(100)).await,
        }

        // Work grows step by step. Where it cannot, it gives back what it can redo, and waits.
        let mut step = len;
        while step < need {
            step = (2 * step).min(need);
            if self.lease.try_grow(kept + step) {
                self.record(|record| record.held = self.lease.bytes());
            } else {
                self.shrink(kept + len);
                self.grow(kept + step, 0, false).await.ok()?;
            }
            sleep(self.time(300)).await;
        }
        let has_waited = self.record(|record| !record.waited.is_zero());
        self.count(|it| if has_waited { &it.answered_after_waiting } else { &it.answered });
        Some(need)
    }

    async fn unary(&mut self) -> Option<()> {
        self.grow(OVERHEAD, WINDOW, false).await.ok()?;
        self.request(OVERHEAD).await.map(drop)
    }

    async fn stream(&mut self) -> Option<()> {
        self.grow(OVERHEAD, WINDOW, false).await.ok()?;
        for _ in 0..4 {
            let work = self.request(self.lease.bytes()).await.unwrap_or(0);
            self.shrink(OVERHEAD + work / 2);
            let time = self.time(40_000);
            self.linger(Activity::Resting, time).await.then_some(())?;
            self.permit.renew();
            self.world.requests.update(|count| count + 1);
            self.record(|record| {
                record.age = self.world.requests.get();
                record.waited = Duration::ZERO;
            });
        }
        Some(())
    }
}

impl Drop for Caller<'_> {
    fn drop(&mut self) {
        self.world.records.borrow_mut()[self.place] = None;
    }
}

async fn simulate(seed: u64, endings: &Endings) {
    let mut rng = Rng::with_seed(seed);
    let scheduler = Scheduler::new(BUDGET, MAX_WAIT, MAX_WAIT);
    let world = World { seed, scheduler, records: RefCell::default(), requests: 0.into(), endings };
    let spread = 1 << rng.u8(4..17);
    let caller = async |mut rng: Rng| {
        sleep(Duration::from_millis(rng.u64(..spread))).await;
        let span = if rng.u8(..4) == 0 { Span::Lasting } else { Span::Brief };
        let patience = (rng.u8(..8) == 0).then(|| Duration::from_millis(rng.u64(..8000)));
        let mut caller = Caller::arrive(&world, span, rng);
        tokio::select! {
            biased;
            _ = async { if span == Span::Brief { caller.unary().await } else { caller.stream().await } } => {}
            () = async { if let Some(time) = patience { sleep(time).await } else { pending().await } } => {}
        }
    };
    join_all((0..rng.usize(2..30)).map(|_| world.watch(caller(rng.fork())))).await;
    assert_eq!((world.scheduler.used(), world.scheduler.waits.count.get()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn the_five_rules_hold_after_every_step() {
    let endings = Endings::default();
    for seed in 0..2000 {
        simulate(seed, &endings).await;
    }
    let Endings { answered, answered_after_waiting, passed_a_waiter, refused_at_once, .. } =
        &endings;
    let Endings { timed_out, evicted_stalled, evicted_resting, .. } = &endings;
    let common = [answered, answered_after_waiting, passed_a_waiter, refused_at_once];
    let mut all = common.into_iter().chain([timed_out, evicted_stalled, evicted_resting]);
    assert!(all.all(|count| count.get() > 50), "some rule was hardly tried: {endings:?}");
}

#[tokio::test(start_paused = true)]
async fn only_those_in_the_way_are_refused_or_evicted() {
    let scheduler = Scheduler::new(BUDGET, MAX_WAIT, MAX_WAIT);
    let holding = |bytes, activity| {
        let mut lease = Permit::new(&scheduler, Span::Lasting).lease();
        assert!(lease.try_grow(bytes));
        lease.permit.set_activity(activity);
        lease
    };
    let mut oldest = holding(0, Activity::Busy);
    let [mut spared, mut refused, mut empty] =
        [3 * MIB, 6 * MIB, 0].map(|bytes| holding(bytes, Activity::Busy));
    let [large, small] = [10 * MIB, KIB].map(|bytes| holding(bytes, Activity::Resting));

    let start = Instant::now();
    let ask = async |lease: &mut Lease, bytes| {
        let grown = lease.grow(bytes, 0).await.is_ok();
        lease.shrink(0);
        (grown, start.elapsed().as_secs())
    };
    let rest = async {
        large.permit.evicted().await;
        drop(large);
    };
    let (first, second, third, fourth, ()) = tokio::join!(
        biased;
        ask(&mut oldest, 22 * MIB),
        ask(&mut spared, 4 * MIB),
        ask(&mut refused, 7 * MIB),
        ask(&mut empty, KIB),
        rest
    );
    assert_eq!([first, second, third, fourth], [(true, 5), (true, 5), (false, 0), (true, 5)]);
    assert!(!small.permit.is_evicted());
}
