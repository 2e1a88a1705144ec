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
    Activity, Lease, Permit, Scheduler, Shares,
    holder::Turn,
    ledger::{Key, Ledger},
};
use crate::error::{Error, Reason};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const BUDGET: usize = 32 * MIB;
const OVERHEAD: usize = 48 * KIB;
const WINDOW: usize = 256 * KIB;
const TINY: usize = MIB;
const MAX_WAIT: Duration = Duration::from_secs(10);
/// Timers round up to a millisecond.
const ROUNDING: Duration = Duration::from_millis(20);

/// What one caller knows of itself.
#[derive(Debug)]
struct Record {
    key: Key,
    /// When its request came, as a count of all requests.
    age: u64,
    activity: Activity,
    /// What the ledger said that it held at the last check.
    seen: usize,
    /// Whether it last grew past an older waiter.
    has_passed: bool,
    held: usize,
    waited: Duration,
    asking: Option<Asking>,
}

#[derive(Clone, Copy, Debug)]
struct Asking {
    more: usize,
    buffer: usize,
    /// What it would hold, with the room to work on a message.
    size: usize,
    since: Instant,
}

/// How often each ending came, over all seeds.
#[derive(Debug, Default)]
struct Endings {
    answered: Cell<u32>,
    answered_after_waiting: Cell<u32>,
    passed_tiny: Cell<u32>,
    passed_large: Cell<u32>,
    took_the_last_sixteenth: Cell<u32>,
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

/// The callers' records at one moment, and the ledger's word on whose turn has come.
struct Moment<'a> {
    seed: u64,
    ledger: &'a Ledger,
    callers: Vec<&'a Record>,
}

impl Moment<'_> {
    fn waits(&self, record: &Record) -> bool {
        self.ledger.holder(record.key).demand().is_some()
    }

    fn waiters(&self) -> impl Iterator<Item = &Record> {
        self.callers.iter().copied().filter(|it| self.waits(it))
    }

    fn oldest(&self) -> Option<&Record> {
        self.waiters().min_by_key(|it| it.age)
    }

    /// What a caller holds, and what may pile up for it while it waits.
    fn in_use(&self, record: &Record) -> usize {
        match (record.asking, self.ledger.holder(record.key).turn) {
            (Some(asking), Turn::Waiting { .. }) => record.held + asking.buffer,
            (Some(asking), Turn::Granted) => record.held + asking.more,
            _ => record.held,
        }
    }

    fn used_by(&self, counts: impl Fn(&Record) -> bool) -> usize {
        self.callers.iter().filter(|it| counts(it)).map(|it| self.in_use(it)).sum()
    }

    /// Rules 1 and 5.
    fn check_the_bound(&self) {
        let (seed, used) = (self.seed, self.used_by(|_| true));
        assert!(used <= BUDGET, "seed {seed}: the bound is broken");
        assert_eq!(self.ledger.used(), used, "seed {seed}: leases do not follow use");
    }

    /// Rule 2.
    fn check_that_what_fits_goes_on(&self, shares: Shares) {
        let (seed, most) = (self.seed, BUDGET / 16 * 15);
        let large = self.used_by(|it| !self.waits(it) && self.in_use(it) > TINY);
        assert!(large <= most, "seed {seed}: large calls have taken the last sixteenth");

        let Some(smallest) = self.waiters().min_by_key(|it| (it.asking.unwrap().size, it.age))
        else {
            return;
        };
        let size = smallest.asking.unwrap().size;
        let could_be_tiny = self.used_by(|it| !self.waits(it) && self.in_use(it) <= TINY);
        assert!(could_be_tiny + size > BUDGET / 32, "seed {seed}: the tiny {smallest:?} waits");

        let is_passing = |it: &Record| self.ledger.holder(it.key).is_passing;
        let oldest = self.oldest().unwrap().asking.unwrap().more;
        let in_its_way = [
            self.used_by(|_| true),
            self.used_by(is_passing) + shares.largest_call(),
            self.used_by(|it| is_passing(it) || self.waits(it)) + oldest,
        ];
        let has_cause = in_its_way.iter().any(|bytes| bytes + size > most);
        assert!(has_cause, "seed {seed}: {smallest:?} fits, and waits");
    }

    /// Rule 3, given those who have just passed.
    fn check_those_who_pass(&self, shares: Shares, new: &[Key]) {
        let seed = self.seed;
        let passing = self.used_by(|it| it.has_passed && !self.waits(it));
        assert!(passing + shares.largest_call() <= BUDGET, "seed {seed}: too much has passed");

        let is_large = |it: &Record| self.in_use(it) > TINY;
        if self.callers.iter().any(|it| new.contains(&it.key) && is_large(it)) {
            let staying = self.used_by(|it| is_large(it) && (it.has_passed || self.waits(it)));
            let oldest = self.oldest().unwrap();
            let needed = staying + oldest.asking.unwrap().more;
            assert!(needed <= BUDGET / 32 * 31, "seed {seed}: {oldest:?} lacks what has passed");
        }
    }

    /// Rule 4: the oldest waiter is behind something that ends by itself, or is not yet overdue.
    fn check_progress(&self) {
        let Some(oldest) = self.oldest() else { return };
        let waited = oldest.waited + oldest.asking.unwrap().since.elapsed();
        let will_end = |record: &Record| match record.activity {
            _ if self.waits(record) => false,
            _ if self.ledger.holder(record.key).is_evicted => true,
            Activity::Busy => true,
            Activity::Stalled => false,
            Activity::Resting => waited <= MAX_WAIT / 2 + ROUNDING,
        };
        assert!(self.used_by(will_end) > 0, "seed {}: {oldest:?} is stuck", self.seed);
    }
}

impl World<'_> {
    fn check(&self) {
        let (ledger, shares) = (self.scheduler.ledger(), self.scheduler.shares);
        let mut records = self.records.borrow_mut();
        let passed = self.note_growth(&ledger, &mut records);
        let callers = records.iter().flatten().collect();
        let moment = Moment { seed: self.seed, ledger: &ledger, callers };
        moment.check_the_bound();
        moment.check_that_what_fits_goes_on(shares);
        moment.check_those_who_pass(shares, &passed);
        moment.check_progress();
    }

    /// Returns those who have grown past an older waiter since the last check.
    fn note_growth(&self, ledger: &Ledger, records: &mut [Option<Record>]) -> Vec<Key> {
        let waiters =
            records.iter().flatten().filter(|it| ledger.holder(it.key).demand().is_some());
        let (oldest, mut passed) = (waiters.map(|it| it.age).min(), Vec::new());
        let Endings { passed_tiny, passed_large, took_the_last_sixteenth, .. } = self.endings;
        for record in records.iter_mut().flatten() {
            let bytes = ledger.holder(record.key).bytes;
            if bytes > record.seen {
                record.has_passed = oldest.is_some_and(|oldest| oldest < record.age);
                if record.has_passed {
                    passed.push(record.key);
                    if bytes <= TINY { passed_tiny } else { passed_large }.update(|it| it + 1);
                }
                if ledger.used() > BUDGET / 32 * 31 {
                    took_the_last_sixteenth.update(|count| count + 1);
                }
            }
            record.seen = bytes;
        }
        passed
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
    fn arrive(world: &'a World<'a>, rng: Rng) -> Self {
        let permit = Permit::new(&world.scheduler);
        world.requests.update(|count| count + 1);
        let mut records = world.records.borrow_mut();
        records.push(Some(Record {
            key: permit.key,
            age: world.requests.get(),
            activity: Activity::Busy,
            seen: 0,
            has_passed: false,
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
        let size = bytes + headroom;
        self.record(|record| record.asking = Some(Asking { more, buffer, size, since }));
        let grown = if is_message {
            self.lease.admit(bytes, buffer).await
        } else {
            self.lease.grow(bytes, buffer).await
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
                self.world.check();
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
        let is_stream = rng.u8(..4) == 0;
        let deadline = (rng.u8(..8) == 0).then(|| Duration::from_millis(rng.u64(..8000)));
        let mut caller = Caller::arrive(&world, rng);
        tokio::select! {
            biased;
            _ = async { if is_stream { caller.stream().await } else { caller.unary().await } } => {}
            () = async { if let Some(time) = deadline { sleep(time).await } else { pending().await } } => {}
        }
    };
    join_all((0..rng.usize(2..30)).map(|_| world.watch(caller(rng.fork())))).await;
    assert_eq!((world.scheduler.used(), world.scheduler.waits.count.get()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn the_five_rules_hold_after_every_step() {
    let endings = Endings::default();
    for seed in 0..1000 {
        simulate(seed, &endings).await;
    }
    let counts = [
        &endings.answered,
        &endings.answered_after_waiting,
        &endings.passed_tiny,
        &endings.passed_large,
        &endings.took_the_last_sixteenth,
        &endings.refused_at_once,
        &endings.timed_out,
        &endings.evicted_stalled,
        &endings.evicted_resting,
    ];
    assert!(counts.iter().all(|it| it.get() > 50), "some rule was hardly tried: {endings:?}");
}

#[tokio::test(start_paused = true)]
async fn only_those_in_the_way_are_refused_or_evicted() {
    let scheduler = Scheduler::new(BUDGET, MAX_WAIT, MAX_WAIT);
    let holding = |bytes, activity| {
        let mut lease = Permit::new(&scheduler).lease();
        assert!(lease.try_grow(bytes));
        lease.permit.set_activity(activity);
        lease
    };
    let mut oldest = holding(0, Activity::Busy);
    let [mut spared, mut refused, mut empty] =
        [3 * MIB, 7 * MIB, 0].map(|bytes| holding(bytes, Activity::Busy));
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
        ask(&mut refused, 8 * MIB),
        ask(&mut empty, KIB),
        rest
    );
    assert_eq!([first, second, third, fourth], [(true, 5), (true, 5), (false, 0), (true, 0)]);
    assert!(!small.permit.is_evicted());
}
