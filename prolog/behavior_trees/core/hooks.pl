:- module(bt_core_hooks,
          [ has_action_clause/1,        % +Action
            has_clause/1,               % +HookCall
            rank_by_score/3,            % +Module, +Keys, -Ranking
            finish_halt/3,              % +Exception, +Module, +Action
            read_clock/2                % :Clock, -Seconds
          ]).
:- use_module(errors, [is_urgent/1, report_lost_error/1]).
:- use_module(limits, [within_limit/2]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(time), [call_with_time_limit/2, current_alarm/4]).

/** <module> The steps of a hook call that are simpler in Prolog

C++ calls these. Module is where the hooks are: the model checker calls a copy of them.
*/

:- meta_predicate read_clock(1, -).

%!  has_action_clause(+Action) is semidet.
%!  has_clause(+HookCall) is semidet.
%
%   The head of some clause of the hook matches.

has_action_clause(Action) :-
    has_clause(user_action(Action, _)).

has_clause(Call) :-
    \+ \+ clause(behavior_trees:Call, _).

%!  rank_by_score(+Module:atom, +Keys:list, -Ranking) is det.
%
%   Ranking lists the positions of the keys that have a score, best first. If it is no list, it is a
%   problem for errors.pl.

rank_by_score(Module, Keys, Ranking) :-
    scores(Keys, Module, 1, Scored, Problem),
    (   var(Problem)
    ->  sort(1, @>=, Scored, Sorted),
        pairs_values(Sorted, Ranking)
    ;   Ranking = Problem
    ).

scores([], _, _, [], _).
scores([Key|Keys], Module, Position, Scored, Problem) :-
    Next is Position + 1,
    (   Module:user_score(Key, Score)
    ->  (   number(Score),
            Score =:= Score
        ->  comparable(Score, Rank),
            Scored = [Rank-Position|Rest],
            scores(Keys, Module, Next, Rest, Problem)
        ;   Problem = bad_score(Score)
        )
    ;   has_clause(user_score(Key, _))
    ->  scores(Keys, Module, Next, Scored, Problem)
    ;   Problem = no_clause(score, Key)
    ).

% The standard order puts 1.0 before 1, but they are a tie.
comparable(Score, Rank) :-
    (   float(Score),
        abs(Score) < inf
    ->  Rank is rational(Score)
    ;   Rank = Score
    ).

%!  finish_halt(+Exception, +Module:atom, +Action) is det.
%
%   user_halt/1 has raised Exception. If that came from outside, the hook may not have stopped
%   anything yet, so it is called again. The interruption is used up by then, and a limit of our own
%   ends a hook that hangs.

finish_halt(Exception, Module, Action) :-
    (   is_interruption(Exception)
    ->  Seconds = 1,
        catch(call_with_time_limit(Seconds, ignore(Module:user_halt(Action))), Again,
              unfinished_halt(Again, Action, Seconds))
    ;   true
    ).

% A hook may also throw a time limit of its own, whose alarm is gone by now.
is_interruption(Exception) :-
    (   functor(Exception, time_limit_exceeded, _)
    ->  once(current_alarm(_, _:_, _, done))
    ;   is_urgent(Exception)
    ).

unfinished_halt(Again, Action, Seconds) :-
    (   functor(Again, time_limit_exceeded, _)
    ->  print_message(warning, behavior_trees(unfinished_halt(Action, Seconds)))
    ;   is_urgent(Again)
    ->  throw(Again)
    ;   report_lost_error(Again)
    ).

%!  read_clock(:Clock, -Seconds:number) is det.

read_clock(Clock, Seconds) :-
    (   call(Clock, Seconds)
    ->  must_be(number, Seconds),
        within_limit(seconds, abs(Seconds))
    ;   throw(error(existence_error(time, Clock), context(_, 'the clock failed')))
    ).
