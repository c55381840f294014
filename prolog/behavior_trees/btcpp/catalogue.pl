:- module(bt_btcpp_catalogue,
          [ builtin/4,                  % ?Type, ?Origin, ?Children, ?Ports
            builtin_kind/2,             % +Type, ?Kind
            asks_the_robot/1,           % ?Type
            timer_unit/2,               % ?Type, ?Unit
            is_supplied/2,              % +Type, +Settings
            kind_children/2,            % ?Kind, ?Children
            condition_attribute/2,      % ?Name, ?Use
            port_attribute/1,           % +Attribute
            text_ports/2                % +Attributes, -Ports
          ]).
:- use_module(library(apply), [include/3, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(values, [reference/3]).

/** <module> The node types of BehaviorTree.CPP and Nav2 that the library supplies
*/

%!  builtin(?Type, ?Origin, ?Children, ?Ports) is nondet.
%
%   Origin is btcpp(Version) or nav2(Release), the first of those read here that has the node under
%   some name. Children is Least-Most. Ports holds port(Name, PortType, Absent), where Absent is
%   `required`, `optional` or default(Value).

builtin('Sequence', btcpp(3), 1-inf, []).
builtin('Fallback', btcpp(3), 1-inf, []).
builtin('AsyncSequence', btcpp(4), 1-inf, []).
builtin('AsyncFallback', btcpp(4), 1-inf, []).
builtin('SequenceWithMemory', btcpp(3), 1-inf, []).
builtin('ReactiveSequence', btcpp(3), 1-inf, []).
builtin('ReactiveFallback', btcpp(3), 1-inf, []).
builtin('Parallel', btcpp(3), 1-inf,
        [port(success_count, integer, default(-1)), port(failure_count, integer, default(1))]).
builtin('ParallelAll', btcpp(4), 1-inf, [port(max_failures, integer, default(1))]).
builtin('IfThenElse', btcpp(3), 2-3, []).
builtin('WhileDoElse', btcpp(3), 2-3, []).
builtin('TryCatch', btcpp(4), 2-inf, [port(catch_on_halt, boolean, default(false))]).
builtin(Type, btcpp(3), Count-Count, [port(variable, text, required)|Cases]) :-
    member(Type-Last, ['Switch2'-2, 'Switch3'-3, 'Switch4'-4, 'Switch5'-5, 'Switch6'-6]),
    Count is Last + 1,
    findall(port(Case, text, optional), (between(1, Last, I), atom_concat(case_, I, Case)), Cases).
builtin('Inverter', btcpp(3), 1-1, []).
builtin('ForceSuccess', btcpp(3), 1-1, []).
builtin('ForceFailure', btcpp(3), 1-1, []).
builtin('KeepRunningUntilFailure', btcpp(3), 1-1, []).
builtin('Repeat', btcpp(3), 1-1, [port(num_cycles, integer, required)]).
builtin('RetryUntilSuccessful', btcpp(3), 1-1, [port(num_attempts, integer, required)]).
builtin('Timeout', btcpp(3), 1-1, [port(msec, nonneg, required)]).
builtin('Delay', btcpp(3), 1-1, [port(delay_msec, nonneg, required)]).
builtin('RunOnce', btcpp(4), 1-1, [port(then_skip, boolean, default(true))]).
builtin('Precondition', btcpp(4), 1-1,
        [port(if, script, required), port(else, status, default(failure))]).
builtin(Type, btcpp(4), 1-1,
        [ port(queue, queue(Item), required), port(value, reference, optional),
          port(if_empty, status, default(success))
        ]) :-
    member(Type-Item,
           ['LoopInt'-integer, 'LoopBool'-boolean, 'LoopDouble'-float, 'LoopString'-text]).
builtin('SkipUnlessUpdated', btcpp(4), 1-1, [port(entry, key, required)]).
builtin('WaitValueUpdate', btcpp(4), 1-1, [port(entry, key, required)]).
builtin('AlwaysSuccess', btcpp(3), 0-0, []).
builtin('AlwaysFailure', btcpp(3), 0-0, []).
builtin('Script', btcpp(4), 0-0, [port(code, script, required)]).
builtin('ScriptCondition', btcpp(4), 0-0, [port(code, script, required)]).
builtin('SetBlackboard', btcpp(3), 0-0,
        [port(output_key, key, required), port(value, text, required)]).
builtin('UnsetBlackboard', btcpp(4), 0-0, [port(key, key, required)]).
builtin('Sleep', btcpp(4), 0-0, [port(msec, nonneg, required)]).
builtin('WasEntryUpdated', btcpp(4), 0-0, [port(entry, key, required)]).
builtin('PipelineSequence', nav2(humble), 1-inf, []).
builtin('NonblockingSequence', nav2(lyrical), 1-inf, []).
builtin('PersistentSequence', nav2(lyrical), 1-inf,
        [port(current_child_idx, reference, required)]).
builtin('RecoveryNode', nav2(humble), 2-2, [port(number_of_retries, nonneg, default(1))]).
builtin('RoundRobin', nav2(humble), 1-inf, [port(wrap_around, boolean, default(false))]).
builtin('RateController', nav2(humble), 1-1, [port(hz, positive, default(10.0))]).
builtin('SingleTrigger', nav2(humble), 1-1, []).
builtin('DistanceController', nav2(humble), 1-1,
        [ port(distance, float, default(1.0)), port(global_frame, text, optional),
          port(robot_base_frame, text, optional)
        ]).
builtin('SpeedController', nav2(humble), 1-1,
        [ port(min_rate, positive, default(0.1)), port(max_rate, positive, default(1.0)),
          port(min_speed, float, default(0.0)), port(max_speed, float, default(0.5)),
          port(goal, reference, default({goal})), port(goals, reference, default({goals})),
          port(filter_duration, float, optional)
        ]).
builtin('GoalUpdatedController', nav2(humble), 1-1,
        [port(goal, reference, default({goal})), port(goals, reference, default({goals}))]).
builtin('GoalUpdater', nav2(humble), 1-1,
        [ port(input_goal, text, optional), port(output_goal, reference, optional),
          port(input_goals, text, optional), port(output_goals, reference, optional)
        ]).
builtin('PathLongerOnApproach', nav2(humble), 1-1,
        [ port(path, text, optional), port(prox_len, float, default(3.0)),
          port(length_factor, float, default(2.0))
        ]).
builtin('PauseResumeController', nav2(lyrical), 1-4,
        [ port(pause_service_name, text, default('')),
          port(resume_service_name, text, default(''))
        ]).

%!  builtin_kind(+Type, ?Kind) is nondet.
%
%   A node model may declare the built-in Type as a Kind.

builtin_kind(Type, Kind) :-
    once(builtin(Type, _, _-Most, _)),
    (   Most == 0
    ->  member(Kind, ['Action', 'Condition'])
    ;   Most == 1
    ->  Kind = 'Decorator'
    ;   Kind = 'Control'
    ).

%!  asks_the_robot(?Type) is nondet.
%
%   A node of Type has the helpers of robot.pl.

asks_the_robot('DistanceController').
asks_the_robot('SpeedController').
asks_the_robot('GoalUpdatedController').
asks_the_robot('GoalUpdater').
asks_the_robot('PathLongerOnApproach').
asks_the_robot('PauseResumeController').

%!  timer_unit(?Type, ?Unit) is nondet.
%
%   A node of Type has a timer as its helper, and its one port is in Unit.

timer_unit('Sleep', msec).
timer_unit('Timeout', msec).
timer_unit('Delay', msec).
timer_unit('RateController', hz).

%!  is_supplied(+Type, +Settings) is semidet.
%
%   The custom node Type(Settings), of a Type that the library has, is the library's and not a
%   project's own. Where it has helpers they tell the two apart, and else the project's has a mark.

is_supplied(Type, Settings) :-
    is_list(Settings),
    (   ( Type == 'RateController' ; asks_the_robot(Type) )
    ->  memberchk(children=_, Settings)
    ;   \+ memberchk('_own'=_, Settings)
    ).

%!  kind_children(?Kind, ?Children) is nondet.
%
%   Kind is a tag of a node model. Children is Least-Most.

kind_children('Action', 0-0).
kind_children('Condition', 0-0).
kind_children('SubTree', 0-0).
kind_children('Decorator', 1-1).
kind_children('Control', 1-inf).

%!  condition_attribute(?Name, ?Use) is nondet.
%
%   The pre-conditions (Use is `test`) in the order of their evaluation, then the
%   post-conditions (`run`).

condition_attribute('_failureIf', test).
condition_attribute('_successIf', test).
condition_attribute('_skipIf', test).
condition_attribute('_while', test).
condition_attribute('_onSuccess', run).
condition_attribute('_onFailure', run).
condition_attribute('_post', run).
condition_attribute('_onHalted', run).

%!  port_attribute(+Attribute) is semidet.
%
%   Attribute, a Name=Text, is a port and not a name, a condition or an editor's note.

port_attribute(Name=_) :-
    Name \== name,
    \+ sub_atom(Name, 0, _, _, '_').

%!  text_ports(+Attributes, -Ports) is det.
%
%   Ports are the ports among Attributes as a hook gets them: Name=Text or Name={Key}.

text_ports(Attributes, Ports) :-
    include(port_attribute, Attributes, Texts),
    maplist(text_port, Texts, Ports).

text_port(Name=Text, Name=Value) :-
    (   reference(Name, Text, Key)
    ->  Value = {Key}
    ;   Value = Text
    ).
