:- module(bt_smv_timers,
          [ timer//3,                   % +Seconds, +Visit, -Expired
            cooldown_over//4,           % +Seconds, +Visit, -Cooldown, -Ready
            start_cooldown//3,          % +Cooldown, +Ready, +Starts
            age_cooldowns//0
          ]).
:- use_module(library(apply), [foldl/4]).
:- use_module('../verify/period', [timer_ticks/4]).
:- use_module(cells, [cell_value//2, fits_smv/1, set_cell//3]).
:- use_module(circuit, [choose//3, field//2, local_stem//2, push//2, refuse//1, share//3]).
:- use_module(memory, [keep//2, recall//5]).

/** <module> Timers in SMV

With a tick period, a timer counts its age in ticks. Without one it only remembers that it has
started, and whether it has expired is a free choice.
*/

%!  timer(+Seconds, +Visit, -Expired)// is semidet.
%
%   Expired is true if the time is up on a timer that starts with its node, and stops with it. Fails
%   unless Seconds is a number.

timer(Seconds, Visit, Expired) -->
    expiry(Seconds, Expiry),
    (   { Expiry == at_once }
    ->  { Expired = true }
    ;   { Expiry == any_time }
    ->  recall(partial, Visit, slot(started, boolean, false), Memory, Started),
        keep(Memory, true),
        choose(expires, boolean, Expires),
        { Expired = and([Started, Expires]) }
    ;   { Expiry = ticks(_, Most) },
        recall(partial, Visit, slot(age, range(0, Most), 0), Memory, Age),
        keep(Memory, min(Age + 1, Most)),
        expired(Expiry, Age, Expired)
    ).

%!  cooldown_over(+Seconds, +Visit, -Cooldown, -Ready)// is semidet.
%!  start_cooldown(+Cooldown, +Ready, +Starts)// is det.
%
%   Ready is true if the visit may tick the child. Afterwards the cooldown starts again if it was
%   Ready and Starts is true.

cooldown_over(Seconds, Visit, Cooldown, Ready) -->
    expiry(Seconds, Expiry),
    (   { Expiry == at_once }
    ->  { Cooldown = none, Over = true }
    ;   { Expiry == any_time }
    ->  recall(latch, Visit, slot(cooling, boolean, false), Memory, Cooling),
        choose(expires, boolean, Expires),
        { Cooldown = open(Memory), Over = or([not(Cooling), Expires]) }
    ;   { Expiry = ticks(_, Most) },
        recall(latch, Visit, slot(age, range(0, Most), Most), Memory, Age),
        { Memory = cell(Key, _, _) },
        push(cooldowns, Key-Most),
        expired(Expiry, Age, Over),
        { Cooldown = counted(Memory, Age, Most) }
    ),
    local_stem(ready, Stem),
    share(Stem, Over, Ready).

start_cooldown(none, _, _) -->
    [].
start_cooldown(open(Memory), Ready, Starts) -->
    keep(Memory, or([not(Ready), Starts])).
start_cooldown(counted(Memory, Age, Most), Ready, Starts) -->
    keep(Memory, cases([not(Ready)-Age, Starts-0], Most)).

%!  age_cooldowns// is det.
%
%   Ends the tick. A cooldown grows older whether or not its node was ticked.

age_cooldowns -->
    field(cooldowns, All),
    { sort(All, Cooldowns) },
    foldl(age_cooldown, Cooldowns).

age_cooldown(Key-Most) -->
    cell_value(Key, Age),
    set_cell(Key, true, min(Age + 1, Most)).

expiry(Seconds, Expiry) -->
    { number(Seconds) },
    field(period, Period),
    (   { round(Seconds * 1.0e9) =:= 0 }
    ->  { Expiry = at_once }
    ;   { Period == open }
    ->  { Expiry = any_time }
    ;   { timer_ticks(Period, Seconds, Fewest, Most) },
        (   { fits_smv(Most + 1) }
        ->  { Expiry = ticks(Fewest, Most) }
        ;   refuse(integers(0, Most))
        )
    ).

expired(ticks(Fewest, Most), Age, or([Age = Most, and([Fewest =< Age, Early])])) -->
    (   { Fewest < Most }
    ->  choose(expires, boolean, Early)
    ;   { Early = false }
    ).
