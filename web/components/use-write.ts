import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useRef } from "react";

type Write<Input, Result> = UseMutationResult<Result, Error, Input> & { start(input: Input): void };

/** A mutation whose `start` does nothing while it is under way. */
export function useWrite<Input, Result>(
  send: (input: Input) => Promise<Result>,
  onDone?: (result: Result) => unknown,
): Write<Input, Result> {
  // `isPending` changes only with the next render, and a second click or key press can come before that.
  const isBusy = useRef(false);
  const mutation = useMutation({
    mutationFn: send,
    onSuccess: (result) => onDone?.(result),
    onSettled: () => {
      isBusy.current = false;
    },
    // The result can hold a secret, so it must not stay in the cache after its control is gone.
    gcTime: 0,
  });
  const start = (input: Input) => {
    if (isBusy.current) return;
    isBusy.current = true;
    mutation.mutate(input);
  };
  return { ...mutation, start };
}
