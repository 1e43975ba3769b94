CREATE TABLE `bisections` (
	`run_id` text PRIMARY KEY NOT NULL,
	`bisection` text NOT NULL,
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `runs` ADD `fix` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `instructions` text;