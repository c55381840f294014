:- module(bt_core_hooks,
          [ has_action_clause/1,        % +Action
            has_clause/1,               % +HookCall
            rank_by_score/3,            % +Module, +Keys, -Ranking
            read_clock/2                % :Clock, -Seconds
          ]).
:- use_module(limits, [within_limit/2]).
:- autoload(library(error), [must_be/2]).
:- autoload(library(pairs), [pairs_values/2]).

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

%!  read_clock(:Clock, -Seconds:number) is det.

read_clock(Clock, Seconds) :-
    (   call(Clock, Seconds)
    ->  must_be(number, Seconds),
        within_limit(seconds, abs(Seconds))
    ;   throw(error(existence_error(time, Clock), context(_, 'the clock failed')))
    ).
