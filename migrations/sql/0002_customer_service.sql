CREATE TABLE `dataset_chunks` (
	`dataset_id` text NOT NULL,
	`account_id` text NOT NULL,
	`position` integer NOT NULL,
	`bytes` blob NOT NULL,
	PRIMARY KEY(`dataset_id`, `account_id`, `position`),
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `dataset_parts` (
	`account_id` text NOT NULL,
	`sha256` text NOT NULL,
	`expires_at` text NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`account_id`, `sha256`),
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `datasets` (
	`id` text NOT NULL,
	`account_id` text NOT NULL,
	`scenario_id` text NOT NULL,
	`edition` text NOT NULL,
	`task_counts` text NOT NULL,
	`derived_from` text,
	`created_at` text NOT NULL,
	PRIMARY KEY(`id`, `account_id`),
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `datasets_by_account` ON `datasets` (`account_id`,`created_at`,`id`);--> statement-breakpoint
CREATE TABLE `opinions` (
	`run_id` text NOT NULL,
	`model` text NOT NULL,
	`finding` text NOT NULL,
	PRIMARY KEY(`run_id`, `model`),
	FOREIGN KEY (`run_id`) REFERENCES `runs`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `token_spend` (
	`account_id` text NOT NULL,
	`month` text NOT NULL,
	`tokens` integer NOT NULL,
	PRIMARY KEY(`account_id`, `month`),
	FOREIGN KEY (`account_id`) REFERENCES `accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
ALTER TABLE `runs` ADD `dataset` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `split` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `user` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `reserved_tokens` integer;--> statement-breakpoint
ALTER TABLE `runs` ADD `user_usage` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `policy_codes` text;--> statement-breakpoint
CREATE INDEX `active_runs_by_account` ON `runs` (`account_id`) WHERE status = 'active';--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `dataset` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `split` text;--> statement-breakpoint
ALTER TABLE `trial_sets` ADD `user` text;