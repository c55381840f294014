:- module(bt_btcpp_catalogue,
          [ builtin/4,                  % ?Type, ?Origin, ?Children, ?Ports
            kind_children/2,            % ?Kind, ?Children
            condition_attribute/2       % ?Name, ?Use
          ]).
:- use_module(library(lists), [member/2]).

/** <module> The node types of BehaviorTree.CPP and Nav2 that need no hooks
*/

%!  builtin(?Type, ?Origin, ?Children, ?Ports) is nondet.
%
%   Origin is `btcpp` or `nav2`. Children is Least-Most. Ports holds port(Name, PortType, Absent),
%   where Absent is `required`, `optional` or default(Value).

builtin('Sequence', btcpp, 1-inf, []).
builtin('Fallback', btcpp, 1-inf, []).
builtin('AsyncSequence', btcpp, 1-inf, []).
builtin('AsyncFallback', btcpp, 1-inf, []).
builtin('SequenceWithMemory', btcpp, 1-inf, []).
builtin('ReactiveSequence', btcpp, 1-inf, []).
builtin('ReactiveFallback', btcpp, 1-inf, []).
builtin('Parallel', btcpp, 1-inf,
        [port(success_count, integer, default(-1)), port(failure_count, integer, default(1))]).
builtin('ParallelAll', btcpp, 1-inf, [port(max_failures, integer, default(1))]).
builtin('IfThenElse', btcpp, 2-3, []).
builtin('WhileDoElse', btcpp, 2-3, []).
builtin('TryCatch', btcpp, 2-inf, [port(catch_on_halt, boolean, default(false))]).
builtin(Type, btcpp, Count-Count, [port(variable, text, required)|Cases]) :-
    member(Type-Last, ['Switch2'-2, 'Switch3'-3, 'Switch4'-4, 'Switch5'-5, 'Switch6'-6]),
    Count is Last + 1,
    findall(port(Case, text, optional), (between(1, Last, I), atom_concat(case_, I, Case)), Cases).
builtin('Inverter', btcpp, 1-1, []).
builtin('ForceSuccess', btcpp, 1-1, []).
builtin('ForceFailure', btcpp, 1-1, []).
builtin('KeepRunningUntilFailure', btcpp, 1-1, []).
builtin('Repeat', btcpp, 1-1, [port(num_cycles, integer, required)]).
builtin('RetryUntilSuccessful', btcpp, 1-1, [port(num_attempts, integer, required)]).
builtin('Timeout', btcpp, 1-1, [port(msec, nonneg, required)]).
builtin('Delay', btcpp, 1-1, [port(delay_msec, nonneg, required)]).
builtin('RunOnce', btcpp, 1-1, [port(then_skip, boolean, default(true))]).
builtin('Precondition', btcpp, 1-1,
        [port(if, script, required), port(else, status, default(failure))]).
builtin(Type, btcpp, 1-1,
        [ port(queue, queue(Item), required), port(value, reference, optional),
          port(if_empty, status, default(success))
        ]) :-
    member(Type-Item,
           ['LoopInt'-integer, 'LoopBool'-boolean, 'LoopDouble'-float, 'LoopString'-text]).
builtin('SkipUnlessUpdated', btcpp, 1-1, [port(entry, key, required)]).
builtin('WaitValueUpdate', btcpp, 1-1, [port(entry, key, required)]).
builtin('AlwaysSuccess', btcpp, 0-0, []).
builtin('AlwaysFailure', btcpp, 0-0, []).
builtin('Script', btcpp, 0-0, [port(code, script, required)]).
builtin('ScriptCondition', btcpp, 0-0, [port(code, script, required)]).
builtin('SetBlackboard', btcpp, 0-0,
        [port(output_key, key, required), port(value, text, required)]).
builtin('UnsetBlackboard', btcpp, 0-0, [port(key, key, required)]).
builtin('Sleep', btcpp, 0-0, [port(msec, nonneg, required)]).
builtin('WasEntryUpdated', btcpp, 0-0, [port(entry, key, required)]).
builtin('PipelineSequence', nav2, 1-inf, []).
builtin('NonblockingSequence', nav2, 1-inf, []).
builtin('PersistentSequence', nav2, 1-inf, [port(current_child_idx, reference, required)]).
builtin('RecoveryNode', nav2, 2-2, [port(number_of_retries, nonneg, default(1))]).
builtin('RoundRobin', nav2, 1-inf, [port(wrap_around, boolean, default(false))]).
builtin('RateController', nav2, 1-1, [port(hz, positive, default(10.0))]).
builtin('SingleTrigger', nav2, 1-1, []).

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
